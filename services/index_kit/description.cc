#include "services/index_kit/description.h"

#include <charconv>

#include "services/common/text_file.h"

namespace tenon::kit {
namespace {

// Leaves `number` as it is if the key is absent.
template <typename Number>
Status ReadNumber(const KeyValues& file, const std::string& key, int64_t minimum, int64_t maximum,
                  Number& number) {
  for (const std::string& text : file.GetAll(key)) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc() && *end == '\0' && number >= minimum && number <= maximum) continue;
    return SqlError(sqlstate::kInvalidParameterValue, Quoted(key), " is a number from ", minimum,
                    " to ", maximum);
  }
  return OkStatus();
}

}  // namespace

StatusOr<IndexDescription> IndexDescription::Parse(std::string_view text) {
  ASSIGN_OR_RETURN(const KeyValues file, KeyValues::Parse(text,
                                                          {"type", "value", "index", "order",
                                                           "recall", "rows", "rounds", "seed"},
                                                          {"setup", "where"}));
  IndexDescription description{file.GetAll("setup"), file.Get("type"),     file.Get("value"),
                               file.Get("index"),    file.GetAll("where"), file.Get("order")};
  for (const char* key : {"type", "value", "index"}) {
    if (file.Get(key).empty()) return SqlError(sqlstate::kSyntaxError, Quoted(key), " is missing");
  }
  if (description.conditions.empty() && description.distance.empty())
    return SqlError(sqlstate::kSyntaxError, "give at least one \"where\" or \"order\"");
  if (description.distance.empty() && !file.GetAll("recall").empty())
    return SqlError(sqlstate::kSyntaxError, "\"recall\" goes with \"order\"");
  RETURN_IF_ERROR(ReadNumber(file, "recall", 0, 1, description.recall));
  RETURN_IF_ERROR(ReadNumber(file, "rows", 100, 10'000'000, description.rows));
  RETURN_IF_ERROR(ReadNumber(file, "rounds", 1, 100'000, description.rounds));
  RETURN_IF_ERROR(ReadNumber(file, "seed", 0, INT32_MAX, description.seed));
  return description;
}

}  // namespace tenon::kit
