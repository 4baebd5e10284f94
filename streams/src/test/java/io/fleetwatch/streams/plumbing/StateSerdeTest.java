package io.fleetwatch.streams.plumbing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fleetwatch.schemas.alerts.Alert;
import org.junit.jupiter.api.Test;

class StateSerdeTest {
  @Test
  void stateFromANewerVersionIsRefusedByName() {
    assertThatThrownBy(
            () -> new StateSerde<>(Alert.class).deserializer().deserialize("t", new byte[20]))
        .hasMessageContaining("Run the newer Fleetwatch");
  }
}
