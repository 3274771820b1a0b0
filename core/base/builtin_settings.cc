// The definitions of the built-in settings.
#include <cstddef>
#include <initializer_list>
#include <limits>
#include <utility>

#include "core/base/setting_text.h"

namespace tenon {
namespace {

using V = SettingValues;
using enum SettingUnit;

constexpr double kMaxInt = std::numeric_limits<int32_t>::max();
constexpr double kMaxReal = std::numeric_limits<double>::max();

struct Builder {
  Builder&& In(SettingScope scope) && {
    definition.scope = scope;
    return std::move(*this);
  }
  Builder&& With(uint8_t flags) && {
    definition.flags |= flags;
    return std::move(*this);
  }
  Builder&& Checked(SettingCheck check) && {
    definition.check = std::move(check);
    return std::move(*this);
  }

  SettingDefinition definition;
};

Builder Make(SettingType type, const char* name, SettingDefinition::Field field, const char* value,
             const char* description) {
  return {{.name = name,
           .description = description,
           .type = type,
           .default_value = value,
           .field = field}};
}

Builder Flag(const char* name, bool V::*field, const char* value, const char* description) {
  return Make(SettingType::kBool, name, field, value, description);
}

Builder Text(const char* name, SettingDefinition::Field field, const char* value,
             const char* description) {
  return Make(SettingType::kString, name, field, value, description);
}

Builder Integer(const char* name, SettingDefinition::Field field, const char* value, double minimum,
                double maximum, SettingUnit unit, const char* description) {
  Builder made = Make(SettingType::kInteger, name, field, value, description);
  made.definition.minimum = minimum;
  made.definition.maximum = maximum;
  made.definition.unit = unit;
  return made;
}

Builder Real(const char* name, SettingDefinition::Field field, const char* value, double minimum,
             double maximum, const char* description) {
  Builder made = Integer(name, field, value, minimum, maximum, kNone, description);
  made.definition.type = SettingType::kReal;
  return made;
}

Builder Choice(const char* name, SettingDefinition::Field field, const char* value,
               std::vector<std::string> choices, const char* description) {
  Builder made = Make(SettingType::kEnum, name, field, value, description);
  made.definition.choices = std::move(choices);
  return made;
}

Builder Constant(const char* name, const char* value, const char* description) {
  return Text(name, {}, value, description).In(SettingScope::kInternal);
}

// A setting of which only one value is built. Clients set many of these as they connect.
Builder Fixed(const char* name, const char* value, const char* description) {
  return Text(name, {}, value, description)
      .Checked([=](std::string_view proposed, std::string_view) -> StatusOr<std::string> {
        const std::optional<bool> flag = ParseBoolOption(value);
        if (flag ? ParseBoolOption(proposed) == flag : LowerAscii(proposed) == LowerAscii(value)) {
          return std::string(value);
        }
        return NotSupported(Cat(name, " = ", Quoted(proposed)));
      });
}

// A switch that changes no answer, for a mechanism that Tenon does not have.
Builder Moot(const char* name, const char* value) {
  return Make(SettingType::kBool, name, {}, value,
              "Accepted for compatibility; it has nothing to act on.");
}

StatusOr<std::string> CheckIsolation(std::string_view proposed, std::string_view /*current*/) {
  if (proposed == "serializable")
    return NotSupported("SERIALIZABLE isolation").Hint("Use REPEATABLE READ.");
  return std::string(proposed);
}

Builder Isolation(const char* name, size_t offset, const char* description) {
  return Choice(name, offset, "read committed",
                {"read uncommitted", "read committed", "repeatable read", "serializable"},
                description)
      .Checked(CheckIsolation);
}

StatusOr<std::string> CheckList(std::string_view proposed, std::string_view /*current*/) {
  if (SplitIdentifierList(proposed)) return std::string(proposed);
  return InvalidSetting("search_path", proposed).Detail("List syntax is invalid.");
}

StatusOr<std::string> CheckEncoding(std::string_view proposed, std::string_view /*current*/) {
  std::string letters = LowerAscii(proposed);
  std::erase_if(letters, [](char c) { return c == '-' || c == '_' || c == '\''; });
  if (letters == "utf8" || letters == "unicode") return std::string("UTF8");
  if (letters == "sqlascii") return std::string("SQL_ASCII");  // Asks for no conversion.
  return NotSupported(Cat("client encoding ", Quoted(proposed))).Hint("Use UTF8.");
}

StatusOr<std::string> CheckApplicationName(std::string_view proposed,
                                           std::string_view /*current*/) {
  std::string name(proposed.substr(0, 63));
  for (char& character : name) {
    if (character < ' ' || character > '~') character = '?';
  }
  return name;
}

// What `proposed` leaves out stays as it is in `current`.
StatusOr<std::string> CheckDateStyle(std::string_view proposed, std::string_view current) {
  static const std::map<std::string_view, std::string_view> kStyles = {
      {"iso", "ISO"}, {"sql", "SQL"}, {"postgres", "Postgres"}, {"german", "German"}};
  static const std::map<std::string_view, std::string_view> kOrders = {
      {"ymd", "YMD"}, {"dmy", "DMY"}, {"euro", "DMY"},    {"european", "DMY"},
      {"mdy", "MDY"}, {"us", "MDY"},  {"noneuro", "MDY"}, {"noneuropean", "MDY"}};
  const auto words = SplitIdentifierList(proposed);
  if (!words) return InvalidSetting("DateStyle", proposed).Detail("List syntax is invalid.");
  std::string_view style;
  std::string_view order;
  for (const std::string& spelled : *words) {
    const std::string word = LowerAscii(spelled);
    if (word == "default") {
      current = "ISO, MDY";
      continue;
    }
    const bool is_style = kStyles.contains(word);
    if (!is_style && !kOrders.contains(word)) {
      return InvalidSetting("DateStyle", proposed)
          .Detail("Unrecognized key word: ", Quoted(word), ".");
    }
    std::string_view& part = is_style ? style : order;
    const std::string_view meaning = (is_style ? kStyles : kOrders).at(word);
    if (!part.empty() && part != meaning) {
      return InvalidSetting("DateStyle", proposed)
          .Detail("Conflicting \"DateStyle\" specifications.");
    }
    part = meaning;
  }
  if (order.empty()) order = style == "German" ? "DMY" : current.substr(current.size() - 3);
  if (style.empty()) style = current.substr(0, current.find(','));
  return Cat(style, ", ", order);
}

using Group = std::initializer_list<Builder>;

void AddGroup(std::vector<SettingDefinition>& all, Group group, uint8_t flags = 0) {
  for (const Builder& builder : group) all.emplace_back(builder.definition).flags |= flags;
}

void AddServerGroup(std::vector<SettingDefinition>& all, Group group) {
  for (const Builder& builder : group)
    all.emplace_back(builder.definition).scope = SettingScope::kServer;
}

void AddTransactionSettings(std::vector<SettingDefinition>& all) {
  AddGroup(all,
           {
               Isolation("transaction_isolation", offsetof(V, transaction_isolation),
                         "This transaction's isolation level."),
               Flag("transaction_read_only", &V::transaction_read_only, "off",
                    "Whether this transaction refuses writes."),
               Flag("transaction_deferrable", &V::transaction_deferrable, "off",
                    "Whether this transaction is deferrable."),
           },
           kSettingNoReset);
  AddGroup(
      all,
      {
          Isolation("default_transaction_isolation", offsetof(V, default_transaction_isolation),
                    "The isolation level of new transactions."),
          Flag("default_transaction_read_only", &V::default_transaction_read_only, "off",
               "Whether new transactions refuse writes.")
              .With(kSettingReported),
          Flag("default_transaction_deferrable", &V::default_transaction_deferrable, "off",
               "Whether new transactions are deferrable."),
          Flag("synchronous_commit", &V::synchronous_commit, "on",
               "Whether a commit waits for the disk."),
          Integer("statement_timeout", &V::statement_timeout_ms, "0", 0, kMaxInt, kMilliseconds,
                  "Cancels a statement that runs longer."),
          Integer("lock_timeout", &V::lock_timeout_ms, "0", 0, kMaxInt, kMilliseconds,
                  "Cancels a statement that waits longer for a lock."),
          Integer("transaction_timeout", &V::transaction_timeout_ms, "0", 0, kMaxInt, kMilliseconds,
                  "Ends a session whose transaction lasts longer."),
          Integer("idle_in_transaction_session_timeout", &V::idle_in_transaction_session_timeout_ms,
                  "0", 0, kMaxInt, kMilliseconds,
                  "Ends a session that idles longer in a transaction."),
          Integer("idle_session_timeout", &V::idle_session_timeout_ms, "0", 0, kMaxInt,
                  kMilliseconds, "Ends a session that idles longer outside a transaction."),
          Integer("deadlock_timeout", &V::deadlock_timeout_ms, "1s", 1, kMaxInt, kMilliseconds,
                  "How long a lock wait lasts before the deadlock check.")
              .In(SettingScope::kSuperuser),
      });
}

void AddQuerySettings(std::vector<SettingDefinition>& all) {
  AddGroup(
      all,
      {
          Flag("enable_seqscan", &V::enable_seqscan, "on", "Lets plans use sequential scans."),
          Flag("enable_indexscan", &V::enable_indexscan, "on", "Lets plans use index scans."),
          Flag("enable_indexonlyscan", &V::enable_indexonlyscan, "on",
               "Lets plans use index-only scans."),
          Flag("enable_bitmapscan", &V::enable_bitmapscan, "on", "Lets plans use bitmap scans."),
          Flag("enable_tidscan", &V::enable_tidscan, "on", "Lets plans use scans by row id."),
          Flag("enable_sort", &V::enable_sort, "on", "Lets plans use sorts."),
          Flag("enable_incremental_sort", &V::enable_incremental_sort, "on",
               "Lets plans use incremental sorts."),
          Flag("enable_hashagg", &V::enable_hashagg, "on", "Lets plans use hash aggregation."),
          Flag("enable_material", &V::enable_material, "on", "Lets plans use materialization."),
          Flag("enable_memoize", &V::enable_memoize, "on", "Lets plans use memoization."),
          Flag("enable_nestloop", &V::enable_nestloop, "on", "Lets plans use nested-loop joins."),
          Flag("enable_mergejoin", &V::enable_mergejoin, "on", "Lets plans use merge joins."),
          Flag("enable_hashjoin", &V::enable_hashjoin, "on", "Lets plans use hash joins."),
          Flag("enable_partition_pruning", &V::enable_partition_pruning, "on",
               "Lets plans use partition pruning."),
          Flag("enable_partitionwise_join", &V::enable_partitionwise_join, "off",
               "Lets plans use joins by partition."),
          Flag("enable_partitionwise_aggregate", &V::enable_partitionwise_aggregate, "off",
               "Lets plans use aggregation by partition."),
          Real("seq_page_cost", &V::seq_page_cost, "1", 0, kMaxReal,
               "The planner's cost of a page read in sequence."),
          Real("random_page_cost", &V::random_page_cost, "4", 0, kMaxReal,
               "The planner's cost of a page read at random."),
          Real("cpu_tuple_cost", &V::cpu_tuple_cost, "0.01", 0, kMaxReal,
               "The planner's cost of a row."),
          Real("cpu_index_tuple_cost", &V::cpu_index_tuple_cost, "0.005", 0, kMaxReal,
               "The planner's cost of an index entry."),
          Real("cpu_operator_cost", &V::cpu_operator_cost, "0.0025", 0, kMaxReal,
               "The planner's cost of an operator."),
          Real("cursor_tuple_fraction", &V::cursor_tuple_fraction, "0.1", 0, 1,
               "The share of a cursor's rows that the planner expects to be read."),
          Choice("constraint_exclusion", offsetof(V, constraint_exclusion), "partition",
                 {"off", "on", "partition"}, "Which tables are skipped by their constraints."),
          Choice("plan_cache_mode", offsetof(V, plan_cache_mode), "auto",
                 {"auto", "force_generic_plan", "force_custom_plan"},
                 "Whether a plan is made for each set of parameter values."),
          Integer("effective_cache_size", &V::effective_cache_pages, "4GB", 1, kMaxInt, kPages,
                  "How much data the planner expects to be cached."),
          Integer("from_collapse_limit", &V::from_collapse_limit, "8", 1, kMaxInt, kNone,
                  "The longest FROM list into which subqueries are merged."),
          Integer("join_collapse_limit", &V::join_collapse_limit, "8", 1, kMaxInt, kNone,
                  "The most tables whose explicit joins are reordered."),
          Integer("tenon.batch_size", &V::batch_size, "1024", 1, 1024, kNone,
                  "The most rows in a batch."),
          Integer("work_mem", &V::work_mem_kb, "32MB", 64, kMaxInt, kKilobytes,
                  "The memory of a sort or hash table before it spills."),
          Real("hash_mem_multiplier", &V::hash_mem_multiplier, "2", 1, 1000,
               "The multiple of work_mem that a hash table may use."),
          Integer("max_parallel_workers_per_gather", &V::max_parallel_workers_per_gather, "2", 0,
                  1024, kNone, "The most extra threads of one scan."),
          Integer("min_parallel_table_scan_size", &V::min_parallel_table_scan_pages, "8MB", 0,
                  kMaxInt / 3, kPages, "The smallest table that is scanned in parallel."),
      },
      kSettingAffectsPlans);
  AddGroup(all,
           {
               Integer("maintenance_work_mem", &V::maintenance_work_mem_kb, "64MB", 64, kMaxInt,
                       kKilobytes, "The memory of an index build or a vacuum."),
               Integer("tenon.query_memory_limit", &V::query_memory_limit_kb, "1GB", 1024, kMaxInt,
                       kKilobytes, "The most memory that a query may hold and cannot spill.")
                   .In(SettingScope::kSuperuser),
               Integer("max_parallel_maintenance_workers", &V::max_parallel_maintenance_workers,
                       "2", 0, 1024, kNone, "The most extra threads of an index build."),
               Integer("max_parallel_workers", &V::max_parallel_workers, "8", 0, 1024, kNone,
                       "The most extra threads of all queries together."),
               Integer("default_statistics_target", &V::default_statistics_target, "100", 1, 10000,
                       kNone, "The detail of the statistics that ANALYZE gathers."),
           });
}

void AddClientSettings(std::vector<SettingDefinition>& all) {
  // Binding reads literals and folds constants under these.
  AddGroup(all,
           {
               Text("search_path", &V::search_path, "\"$user\", public",
                    "The schemas in which names are looked up.")
                   .With(kSettingQuotedList | kSettingReported)
                   .Checked(CheckList),
               Text("TimeZone", &V::time_zone, "UTC", "The zone in which times are read and shown.")
                   .With(kSettingReported),
               Text("DateStyle", &V::date_style, "ISO, MDY",
                    "How dates are shown, and the order of their fields.")
                   .With(kSettingList | kSettingReported)
                   .Checked(CheckDateStyle),
               Choice("IntervalStyle", offsetof(V, interval_style), "postgres",
                      {"postgres", "postgres_verbose", "sql_standard", "iso_8601"},
                      "How intervals are shown.")
                   .With(kSettingReported),
               Choice("bytea_output", offsetof(V, bytea_output), "hex", {"hex", "escape"},
                      "How bytea is shown."),
               Integer("extra_float_digits", &V::extra_float_digits, "1", -15, 3, kNone,
                       "Above 0, floats are shown exactly; otherwise with fewer digits."),
           },
           kSettingAffectsPlans);
  AddGroup(
      all,
      {
          Text("application_name", &V::application_name, "", "The client's name for itself.")
              .Checked(CheckApplicationName),
          Text("client_encoding", {}, "UTF8", "The client's character set.").Checked(CheckEncoding),
          Fixed("standard_conforming_strings", "on",
                "Backslashes in ordinary strings are literal."),
          Constant("server_version", "18.0 (Tenon)",
                   "The version of PostgreSQL whose SQL is spoken."),
          Constant("server_encoding", "UTF8", "The character set of all text."),
          Constant("integer_datetimes", "on", "Times are integers."),
          Constant("in_hot_standby", "off", "The server is no standby."),
          Constant("is_superuser", "on", "Whether the session's role is a superuser."),
          Text("session_authorization", {}, "",
               "The session's role. Only a superuser's can change.")
              .With(kSettingNoReset),
          Constant("scram_iterations", "4096", "The rounds of a new password's hash."),
      },
      kSettingReported);
  AddGroup(all,
           {
               Choice("client_min_messages", offsetof(V, client_min_messages), "notice",
                      {"debug", "log", "notice", "warning", "error"},
                      "The least severe notices that the client receives."),
               Constant("server_version_num", "180000", "server_version as a number."),
               Constant("block_size", "8192", "The size of a page."),
               Constant("data_checksums", "on", "Pages have checksums."),
               Constant("max_identifier_length", "63", "The longest name, in bytes."),
               Constant("max_index_keys", "32", "The most columns of an index."),
               Constant("max_function_args", "100", "The most arguments of a function."),
               Constant("max_prepared_transactions", "0", "There is no two-phase commit."),
               Text("role", {}, "none", "The role that the session acts as.").With(kSettingNoReset),
               Fixed("array_nulls", "on", "NULL in an array literal is a null element."),
               Fixed("transform_null_equals", "off", "x = NULL is NULL."),
               Fixed("default_tablespace", "", "There are no tablespaces."),
               Fixed("default_table_access_method", "heap", "Tables are heaps."),
               Fixed("default_with_oids", "off", "Rows have no OIDs."),
               Fixed("password_encryption", "scram-sha-256", "How passwords are stored."),
               Fixed("session_replication_role", "origin", "Foreign keys are always enforced."),
               Fixed("timezone_abbreviations", "Default", "The set of time zone abbreviations."),
               Fixed("xmloption", "content", "There is no XML."),
               Fixed("lc_messages", "C", "The locale of messages."),
               Fixed("lc_monetary", "C", "The locale of amounts of money."),
               Fixed("lc_numeric", "C", "The locale of numbers."),
               Fixed("lc_time", "C", "The locale of dates."),
               Moot("check_function_bodies", "on"),
               Moot("row_security", "on"),
               Moot("escape_string_warning", "on"),
               Moot("synchronize_seqscans", "off"),
               Moot("jit", "off"),
               Moot("geqo", "off"),
           });
}

void AddServerSettings(std::vector<SettingDefinition>& all) {
  AddServerGroup(
      all,
      {
          Integer("max_connections", &V::max_connections, "2000", 1, 262143, kNone,
                  "The most sessions at once."),
          Integer("authentication_timeout", &V::authentication_timeout_s, "1min", 1, 600, kSeconds,
                  "How long a client has to log in."),
          Integer("tenon.client_poll_us", &V::client_poll_us, "100", 0, 1000, kNone,
                  "Microseconds to look for a prompt client's next request before sleeping."),
          Integer("shared_buffers", &V::shared_buffers_pages, "1GB", 128, kMaxInt / 2, kPages,
                  "The size of the buffer pool, which takes memory only as it fills."),
          Integer("max_wal_size", &V::max_wal_size_mb, "1GB", 2, kMaxInt, kMegabytes,
                  "The amount of log that starts a checkpoint."),
          Integer("checkpoint_timeout", &V::checkpoint_timeout_s, "5min", 1, 86400, kSeconds,
                  "The longest time between checkpoints."),
          Integer("wal_writer_delay", &V::wal_writer_delay_ms, "200ms", 10, 10000, kMilliseconds,
                  "The pause between background flushes of the log and the pool."),
          Integer("max_files_per_process", &V::max_files_per_process, "256", 16, kMaxInt, kNone,
                  "The most data files open at once."),
          Flag("fsync", &V::fsync, "on", "Whether writes are forced to the disk."),
          Integer("tenon.plan_cache_entries", &V::plan_cache_entries, "2048", 0, 1 << 20, kNone,
                  "The most plans that sessions share."),
          Flag("autovacuum", &V::autovacuum, "on",
               "Whether tables are vacuumed and analyzed in the background."),
          Integer("autovacuum_naptime", &V::autovacuum_naptime_s, "10s", 1, kMaxInt / 1000,
                  kSeconds, "The pause between rounds of background vacuum."),
          Integer("autovacuum_vacuum_threshold", &V::autovacuum_vacuum_threshold, "50", 0, kMaxInt,
                  kNone, "The dead rows that start a vacuum."),
          Real("autovacuum_vacuum_scale_factor", &V::autovacuum_vacuum_scale_factor, "0.2", 0, 100,
               "The share of a table's rows added to that threshold."),
          Integer("autovacuum_vacuum_insert_threshold", &V::autovacuum_vacuum_insert_threshold,
                  "1000", -1, kMaxInt, kNone, "The new rows that start a vacuum."),
          Real("autovacuum_vacuum_insert_scale_factor", &V::autovacuum_vacuum_insert_scale_factor,
               "0.2", 0, 100, "The share of a table's rows added to that threshold."),
          Integer("autovacuum_analyze_threshold", &V::autovacuum_analyze_threshold, "50", 0,
                  kMaxInt, kNone, "The changed rows that start an analyze."),
          Real("autovacuum_analyze_scale_factor", &V::autovacuum_analyze_scale_factor, "0.1", 0,
               100, "The share of a table's rows added to that threshold."),
      });
}

}  // namespace

std::vector<SettingDefinition> BuiltinSettings() {
  std::vector<SettingDefinition> all;
  AddTransactionSettings(all);
  AddQuerySettings(all);
  AddClientSettings(all);
  AddServerSettings(all);
  return all;
}

}  // namespace tenon
