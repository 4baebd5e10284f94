package io.fleetwatch.app.web.views;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import org.apache.avro.generic.IndexedRecord;
import org.jspecify.annotations.Nullable;

/**
 * How many items of a view a value counts as. Its text and lists are as long as a server, a client
 * or an incident makes them, and a view's memory must not be.
 */
final class Weight {
  private static final int BYTES_PER_ITEM = 512;

  /** About what the heap takes for an element of a list or a map, before its text. */
  private static final int BYTES_PER_ELEMENT = 48;

  private Weight() {}

  static int of(IndexedRecord... records) {
    long bytes = 0;
    for (IndexedRecord record : records) {
      bytes += bytes(record);
    }
    return (int) (1 + bytes / BYTES_PER_ITEM);
  }

  /** Only what varies in size; the first item pays for the rest. */
  private static long bytes(@Nullable Object value) {
    long bytes = 0;
    if (value instanceof CharSequence text) {
      bytes = text.length();
    } else if (value instanceof ByteBuffer buffer) {
      bytes = buffer.capacity();
    } else if (value instanceof IndexedRecord record) {
      for (int i = record.getSchema().getFields().size() - 1; i >= 0; i--) {
        bytes += bytes(record.get(i));
      }
    } else if (value instanceof Collection<?> elements) {
      for (Object element : elements) {
        bytes += BYTES_PER_ELEMENT + bytes(element);
      }
    } else if (value instanceof Map<?, ?> map) {
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        bytes += BYTES_PER_ELEMENT + bytes(entry.getKey()) + bytes(entry.getValue());
      }
    }
    return bytes;
  }
}
