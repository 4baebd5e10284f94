package io.fleetwatch.streams.plumbing;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/** Gives all of a process's stores one memory budget. Alone, each would take about 100 MiB. */
public final class SharedRocksDb implements RocksDBConfigSetter {
  /** The Streams property that holds the budget, in bytes. */
  public static final String BYTES = "fleetwatch.rocksdb.bytes";

  private record Budget(Cache cache, WriteBufferManager writeBuffers) {}

  private static final Map<Long, Budget> BUDGETS = new ConcurrentHashMap<>();

  @Override
  public void setConfig(String store, Options options, Map<String, Object> properties) {
    Budget budget =
        BUDGETS.computeIfAbsent(
            Long.parseLong(String.valueOf(properties.get(BYTES))), SharedRocksDb::budget);
    BlockBasedTableConfig tables = (BlockBasedTableConfig) options.tableFormatConfig();
    tables.setBlockCache(budget.cache()).setCacheIndexAndFilterBlocks(true);
    options.setTableFormatConfig(tables);
    options.setWriteBufferManager(budget.writeBuffers());
    options.setWriteBufferSize(4L << 20);
    options.setArenaBlockSize(64L << 10);
    options.setCompressionType(CompressionType.LZ4_COMPRESSION);
    // RocksDB reserves disk for these ahead of use, store by store.
    options.setManifestPreallocationSize(64L << 10);
    options.setMaxManifestFileSize(4L << 20);
    options.setKeepLogFileNum(2);
    options.setMaxLogFileSize(1L << 20);
  }

  /** The budget outlives any one store. */
  @Override
  public void close(String store, Options options) {}

  private static Budget budget(long bytes) {
    Cache cache = new LRUCache(bytes);
    return new Budget(cache, new WriteBufferManager(bytes / 2, cache));
  }
}
