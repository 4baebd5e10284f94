package io.fleetwatch.schemas;

import static org.assertj.core.api.Assertions.assertThat;

import io.fleetwatch.schemas.registry.RegistryException;
import java.io.EOFException;
import java.net.ConnectException;
import java.time.Duration;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.junit.jupiter.api.Test;

class OutagesTest {
  @Test
  void aRefusedLoginIsNoFaultOfTheRecordButWillNotPassByItself() {
    Throwable refused = new KafkaException(new RegistryException("no", 401, null));

    assertThat(Outages.isOutage(refused)).isTrue();
    assertThat(Outages.isTemporary(refused)).isFalse();
  }

  @Test
  void aPluginThatCannotConnectIsWaitedOutAndATruncatedRecordIsNot() {
    assertThat(Outages.isTemporary(new KafkaException(new ConnectException()))).isTrue();
    assertThat(Outages.isOutage(new KafkaException(new EOFException()))).isFalse();
  }

  @Test
  void aTransactionThatTimedOutIsRetriedAndASharedInstanceIdIsNot() {
    assertThat(
            Outages.isLostTransaction(new KafkaException(new InvalidProducerEpochException("old"))))
        .isTrue();
    assertThat(
            Outages.isLostTransaction(new KafkaException(new FencedInstanceIdException("taken"))))
        .isFalse();
  }

  @Test
  void theBackoffDoublesUpToItsLimit() {
    Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(30));

    assertThat(backoff.after(1).toMillis()).isBetween(800L, 1000L);
    assertThat(backoff.after(3).toMillis()).isBetween(3200L, 4000L);
    assertThat(backoff.after(Integer.MAX_VALUE).toMillis()).isBetween(24_000L, 30_000L);
  }
}
