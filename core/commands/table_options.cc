#include "core/commands/table_options.h"

#include <charconv>
#include <optional>

#include "absl/strings/ascii.h"
#include "core/commands/ddl_context.h"

namespace tenon {
namespace {

constexpr int kMinFillFactor = 10;
constexpr int kMaxFillFactor = 100;

// PostgreSQL has these, and those that start with "autovacuum_" or "toast".
constexpr std::string_view kUnbuiltOptions[] = {"check_option",
                                                "log_autovacuum_min_duration",
                                                "oids",
                                                "parallel_workers",
                                                "security_barrier",
                                                "security_invoker",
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
  if (table != nullptr && option.name == "fillfactor") {
    const char* end = option.value.data() + option.value.size();
    int percent = 0;
    const bool is_number = std::from_chars(option.value.data(), end, percent).ptr == end;
    if (is_number && percent >= kMinFillFactor && percent <= kMaxFillFactor) return OkStatus();
    return invalid().Detail("Valid values are between ", kMinFillFactor, " and ", kMaxFillFactor,
                            ".");
  }
  if (table != nullptr && option.name == "autovacuum_enabled") {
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
