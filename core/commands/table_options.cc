#include "core/commands/table_options.h"

#include <charconv>
#include <optional>

#include "absl/strings/ascii.h"
#include "core/commands/ddl_context.h"

namespace tenon {
namespace {

struct NumericOption {
  std::string_view name;
  double least;
  double greatest;
  bool is_integer;
};

constexpr NumericOption kNumericOptions[] = {
    {"fillfactor", 10, 100, true},
    {"autovacuum_vacuum_threshold", 0, INT32_MAX, true},
    {"autovacuum_vacuum_insert_threshold", -1, INT32_MAX, true},
    {"autovacuum_analyze_threshold", 0, INT32_MAX, true},
    {"autovacuum_vacuum_scale_factor", 0, 100, false},
    {"autovacuum_vacuum_insert_scale_factor", 0, 100, false},
    {"autovacuum_analyze_scale_factor", 0, 100, false},
};

// PostgreSQL has these, and more that start with "autovacuum_" or "toast".
constexpr std::string_view kUnbuiltOptions[] = {"check_option",
                                                "log_autovacuum_min_duration",
                                                "oids",
                                                "parallel_workers",
                                                "security_barrier",
                                                "user_catalog_table",
                                                "vacuum_index_cleanup",
                                                "vacuum_truncate",
                                                "vacuum_max_eager_freeze_failure_rate"};

std::optional<bool> ParseBoolean(const std::string& text) {
  const std::string word = absl::AsciiStrToLower(text);
  if (word == "true" || word == "on" || word == "yes" || word == "t" || word == "1") return true;
  if (word == "false" || word == "off" || word == "no" || word == "f" || word == "0") return false;
  return std::nullopt;
}

bool Allows(const NumericOption& option, const std::string& text) {
  const char* end = text.data() + text.size();
  double number = 0;
  const std::from_chars_result read = std::from_chars(text.data(), end, number);
  if (read.ec != std::errc() || read.ptr != end) return false;
  if (option.is_integer && text.find_first_not_of("-0123456789") != std::string::npos) return false;
  return number >= option.least && number <= option.greatest;
}

Status CheckOption(const Relation& relation, Option& option) {
  const auto invalid = [&] {
    return SqlError(sqlstate::kInvalidParameterValue, "invalid value ", Quoted(option.value),
                    " for option ", Quoted(option.name));
  };
  const auto* table = relation.As<Table>();
  if (table != nullptr && table->is_partitioned()) {
    return SqlError(sqlstate::kWrongObjectType,
                    "cannot specify storage parameters for a partitioned table");
  }
  for (const NumericOption& known : kNumericOptions) {
    if (table == nullptr || option.name != known.name) continue;
    if (Allows(known, option.value)) return OkStatus();
    return invalid().Detail("Valid values are between ", static_cast<int64_t>(known.least), " and ",
                            static_cast<int64_t>(known.greatest), ".");
  }
  if (option.name == (table != nullptr ? "autovacuum_enabled" : "security_invoker")) {
    const std::optional<bool> enabled = ParseBoolean(option.value);
    if (!enabled) return invalid();
    option.value = *enabled ? "true" : "false";
    return OkStatus();
  }
  if (option.name.starts_with("autovacuum_") || option.name.starts_with("toast") ||
      Contains(std::span(kUnbuiltOptions), option.name)) {
    return NotSupported(Cat("the option ", Quoted(option.name)));
  }
  return SqlError(sqlstate::kInvalidParameterValue, "unrecognized parameter ", Quoted(option.name));
}

}  // namespace

StatusOr<std::vector<Option>> ReadOptions(const ast::OptionList& written) {
  constexpr size_t kMaxOptions = 100;
  if (written.size() > kMaxOptions) {
    return SqlError(sqlstate::kProgramLimitExceeded, "more than ", kMaxOptions, " options");
  }
  std::vector<Option> options;
  for (const ast::Option& option : written) {
    for (const Option& earlier : options) {
      if (earlier.name != option.name) continue;
      return SqlError(sqlstate::kInvalidParameterValue, "parameter ", Quoted(option.name),
                      " specified more than once");
    }
    options.push_back(
        {option.name, option.form == ast::Option::Form::kNoValue ? "true" : option.value});
  }
  return options;
}

StatusOr<bool> ReadBoolean(const ast::Option& option) {
  if (option.form == ast::Option::Form::kNoValue) return true;
  if (const std::optional<bool> value = ParseBoolean(option.value)) return *value;
  return SqlError(sqlstate::kSyntaxError, option.name, " requires a Boolean value")
      .At(option.offset);
}

Status ApplyOptions(Relation& relation, const ast::OptionList& written, bool reset) {
  ASSIGN_OR_RETURN(std::vector<Option> options, ReadOptions(written));
  for (Option& option : options) {
    std::erase_if(relation.options, [&](const Option& old) { return old.name == option.name; });
    if (reset || (option.name == "oids" && ParseBoolean(option.value) == false)) continue;
    if (relation.kind != ObjectKind::kIndex) RETURN_IF_ERROR(CheckOption(relation, option));
    relation.options.push_back(std::move(option));
  }
  return OkStatus();
}

}  // namespace tenon
