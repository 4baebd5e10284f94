package io.fleetwatch.streams.plumbing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.fleetwatch.schemas.Topic;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.Wire;
import io.fleetwatch.streams.MemoryRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.avro.io.EncoderFactory;
import org.apache.kafka.common.errors.SerializationException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CorruptBytesTest {
  static List<Topic<?>> topics() {
    return Topics.ALL;
  }

  /** Zeros are empty strings, nulls and empty lists, so the length lands on each field in turn. */
  @ParameterizedTest
  @MethodSource("topics")
  void aCorruptLengthAllocatesNothingLikeIt(Topic<?> topic) throws IOException {
    MemoryRegistry registry = new MemoryRegistry();
    var deserializer = Wire.of(Topics.DEFAULT, registry).serde(topic).deserializer();
    byte[] prefix = ByteBuffer.allocate(5).putInt(1, registry.idOf("s", topic.schema())).array();
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();

    for (int zeros = 0; zeros < 50; zeros++) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      bytes.write(prefix);
      bytes.write(new byte[zeros]);
      EncoderFactory.get().directBinaryEncoder(bytes, null).writeLong(200_000_000);
      bytes.write(new byte[1000]);
      assertThatThrownBy(() -> deserializer.deserialize("t", bytes.toByteArray()))
          .isInstanceOf(SerializationException.class);
    }

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(100_000_000);
  }
}
