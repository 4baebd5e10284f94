package io.fleetwatch.app.cluster;

import java.time.Instant;
import org.apache.avro.specific.SpecificRecord;
import org.jspecify.annotations.Nullable;

/**
 * A committed record.
 *
 * @param value null for a tombstone
 * @param received when the broker appended it
 */
public record CommittedRecord<T extends SpecificRecord>(
    String key, @Nullable T value, Instant received, int partition, long offset) {}
