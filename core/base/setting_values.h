// The built-in settings as plain fields. Their names, defaults, limits and descriptions are in
// builtin_settings.cc. A field's suffix gives its unit.
#ifndef TENON_CORE_BASE_SETTING_VALUES_H_
#define TENON_CORE_BASE_SETTING_VALUES_H_

#include <cstdint>
#include <string>

namespace tenon {

// The enumerators are in the order of each setting's choices.
enum class IsolationSetting : uint8_t {
  kReadUncommitted,
  kReadCommitted,
  kRepeatableRead,
  kSerializable,  // Refused when it is set.
};
enum class ByteaOutput : uint8_t { kHex, kEscape };
enum class IntervalStyleSetting : uint8_t { kPostgres, kPostgresVerbose, kSqlStandard, kIso8601 };
enum class ConstraintExclusion : uint8_t { kOff, kOn, kPartition };
enum class PlanCacheMode : uint8_t { kAuto, kForceGeneric, kForceCustom };
enum class MessageLevel : uint8_t { kDebug, kLog, kNotice, kWarning, kError };

struct SettingValues {
  // The current transaction. The engine sets these from the defaults as each one starts.
  IsolationSetting transaction_isolation;
  bool transaction_read_only;
  bool transaction_deferrable;
  IsolationSetting default_transaction_isolation;
  bool default_transaction_read_only;
  bool default_transaction_deferrable;
  bool synchronous_commit;

  // Timeouts; 0 is none.
  int64_t statement_timeout_ms;
  int64_t lock_timeout_ms;
  int64_t transaction_timeout_ms;
  int64_t idle_in_transaction_session_timeout_ms;
  int64_t idle_session_timeout_ms;
  int64_t deadlock_timeout_ms;
  int64_t authentication_timeout_s;
  int64_t client_poll_us;

  // Execution.
  int64_t batch_size;  // tenon.batch_size: the most rows in a batch, 1 to kBatchRows.
  int64_t work_mem_kb;
  int64_t maintenance_work_mem_kb;
  int64_t query_memory_limit_kb;  // tenon.query_memory_limit: of what cannot spill; past it, 53200.
  double hash_mem_multiplier;
  int64_t max_parallel_workers_per_gather;
  int64_t max_parallel_maintenance_workers;
  int64_t max_parallel_workers;
  int64_t min_parallel_table_scan_pages;

  // Planning.
  bool enable_seqscan;
  bool enable_indexscan;
  bool enable_indexonlyscan;
  bool enable_bitmapscan;
  bool enable_tidscan;
  bool enable_sort;
  bool enable_incremental_sort;
  bool enable_hashagg;
  bool enable_material;
  bool enable_memoize;
  bool enable_nestloop;
  bool enable_mergejoin;
  bool enable_hashjoin;
  bool enable_partition_pruning;
  bool enable_partitionwise_join;
  bool enable_partitionwise_aggregate;
  ConstraintExclusion constraint_exclusion;
  PlanCacheMode plan_cache_mode;
  double seq_page_cost;
  double random_page_cost;
  double cpu_tuple_cost;
  double cpu_index_tuple_cost;
  double cpu_operator_cost;
  double cursor_tuple_fraction;
  int64_t effective_cache_pages;
  int64_t from_collapse_limit;
  int64_t join_collapse_limit;
  int64_t default_statistics_target;
  int64_t plan_cache_entries;  // tenon.plan_cache_entries.

  // Names and formats.
  std::string search_path;  // As SHOW prints it; see SplitIdentifierList.
  std::string time_zone;
  std::string date_style;  // Always "STYLE, ORDER", such as "ISO, MDY".
  IntervalStyleSetting interval_style;
  ByteaOutput bytea_output;
  MessageLevel client_min_messages;
  int64_t extra_float_digits;
  std::string application_name;

  // Storage.
  int64_t shared_buffers_pages;
  int64_t max_wal_size_mb;
  int64_t checkpoint_timeout_s;
  int64_t wal_writer_delay_ms;
  int64_t max_files_per_process;
  bool fsync;
  int64_t max_connections;

  // Background vacuum and analyze.
  bool autovacuum;
  int64_t autovacuum_naptime_s;
  int64_t autovacuum_vacuum_threshold;
  int64_t autovacuum_vacuum_insert_threshold;  // -1 is never.
  int64_t autovacuum_analyze_threshold;
  double autovacuum_vacuum_scale_factor;
  double autovacuum_vacuum_insert_scale_factor;
  double autovacuum_analyze_scale_factor;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_SETTING_VALUES_H_
