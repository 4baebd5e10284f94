package io.fleetwatch.app.cluster;

/** The topic settings that Fleetwatch asks for and can do without. */
enum TopicTuning {
  SEGMENT_BYTES(
      "segment.bytes",
      "Old records may be deleted or compacted later, which takes more disk and slows a start."),
  SEGMENT_MS("segment.ms", "Records may outlast their retention."),
  COMPACTION_LAG(
      "min.compaction.lag.ms",
      "An alert that fires and resolves while delivery is down may never be sent as firing.");

  final String setting;

  /** What it costs to go without. */
  final String cost;

  TopicTuning(String setting, String cost) {
    this.setting = setting;
    this.cost = cost;
  }
}
