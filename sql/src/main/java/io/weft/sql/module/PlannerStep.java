package io.weft.sql.module;

/** What Flink's planner is doing when it calls a module. It tells that by nothing but the stack. */
enum PlannerStep {
  /** Opens a table a second time: to merge its scans, or from a compiled plan. */
  REOPENING("DynamicTableSourceSpec", "getTableSource"),

  /** Merges scans that differ in their columns, table by table. */
  MERGING_SCANS("ScanReuser", "reuseDuplicatedScan"),

  /** Takes its last look at a table's source, before it opens that table for the merged scan. */
  PICKING_SCAN("ScanReuserUtils", "enforceMetadataKeyOrder");

  private final String type;
  private final String method;

  PlannerStep(String type, String method) {
    this.type = "." + type;
    this.method = method;
  }

  boolean isRunning() {
    return StackWalker.getInstance()
        .walk(frames ->
            frames.anyMatch(frame ->
                frame.getMethodName().equals(method) && frame.getClassName().endsWith(type)));
  }
}
