package io.fleetwatch.streams.plumbing;

import io.fleetwatch.schemas.Topics;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;

/** The Kafka Streams properties that every application starts from. */
public final class StreamsDefaults {
  private StreamsDefaults() {}

  /** A new map, to which the caller adds the cluster's properties. */
  public static Map<String, Object> of(String applicationId, Path stateFolder, long rocksdbBytes) {
    Map<String, Object> properties = new HashMap<>();
    properties.put(StreamsConfig.APPLICATION_ID_CONFIG, applicationId);
    properties.put(StreamsConfig.STATE_DIR_CONFIG, stateFolder.toString());
    properties.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
    properties.put(StreamsConfig.ENSURE_EXPLICIT_INTERNAL_RESOURCE_NAMING_CONFIG, true);
    properties.put(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, SharedRocksDb.class);
    properties.put(SharedRocksDb.BYTES, rocksdbBytes);
    // Hand a dead instance's work over in seconds, and don't hold a finding back to fill a batch.
    properties.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
    properties.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_000);
    properties.put(ProducerConfig.LINGER_MS_CONFIG, 5);
    properties.put(ProducerConfig.BATCH_SIZE_CONFIG, 64 * 1024);
    // A transaction's first batch is often refused while the last one closes, and any batches
    // behind it would then be out of sequence and wait out a retry.
    properties.put(
        StreamsConfig.producerPrefix(ProducerConfig.MAX_IN_FLIGHT_REQUESTS_PER_CONNECTION), 1);
    // The system sizes socket buffers. Kafka's 64 KiB would cut a fetch into many small reads.
    properties.put(ConsumerConfig.RECEIVE_BUFFER_CONFIG, -1);
    // A commit waits for the poll in progress, so a long one delays every finding.
    properties.put(StreamsConfig.POLL_MS_CONFIG, 50);
    // Changelogs are compacted only in closed segments, and restoring reads whatever is left.
    properties.put(
        StreamsConfig.topicPrefix(TopicConfig.SEGMENT_BYTES_CONFIG), Topics.LEAST_SEGMENT_BYTES);
    return properties;
  }
}
