#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "core/commands/explain/explain.h"

namespace tenon {
namespace {

// These may only be turned off.
constexpr std::array<std::string_view, 6> kUnbuiltOptions = {
    "buffers", "wal", "settings", "memory", "serialize", "generic_plan"};

StatusOr<bool> ParseSwitch(std::string_view name, std::string_view value) {
  if (value.empty() || value == "true" || value == "on" || value == "1") return true;
  if (value == "false" || value == "off" || value == "0") return false;
  return SqlError(sqlstate::kSyntaxError, name, " requires a Boolean value");
}

}  // namespace

Status ExplainOptions::Set(std::string_view name, std::string_view written) {
  const std::string value = absl::AsciiStrToLower(std::string(written));
  if (name == "format") {
    if (value == "text") return OkStatus();
    if (value == "json" || value == "xml" || value == "yaml")
      return NotSupported(Cat("EXPLAIN (FORMAT ", value, ")"));
    return SqlError(sqlstate::kInvalidParameterValue,
                    "unrecognized value for EXPLAIN option \"format\": \"", written, "\"");
  }
  if (std::find(kUnbuiltOptions.begin(), kUnbuiltOptions.end(), name) != kUnbuiltOptions.end()) {
    ASSIGN_OR_RETURN(const bool wanted, name == "serialize" ? value != "none" && value != "off"
                                                            : ParseSwitch(name, value));
    return wanted ? NotSupported(Cat("EXPLAIN option ", name)) : OkStatus();
  }
  const auto assign = [&](auto& field) -> Status {
    ASSIGN_OR_RETURN(field, ParseSwitch(name, value));
    return OkStatus();
  };
  if (name == "analyze" || name == "analyse") return assign(analyze);
  if (name == "verbose") return assign(verbose);
  if (name == "costs") return assign(costs);
  if (name == "steps") return assign(steps);
  if (name == "timing") return assign(timing);
  if (name == "summary") return assign(summary);
  return SqlError(sqlstate::kSyntaxError, "unrecognized EXPLAIN option \"", name, "\"");
}

}  // namespace tenon
