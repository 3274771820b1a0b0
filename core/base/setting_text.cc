#include "core/base/setting_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <span>

namespace tenon {
namespace {

struct Multiple {
  std::string_view suffix;
  int64_t size;  // In bytes or microseconds.
};

constexpr Multiple kMemoryUnits[] = {
    {"TB", int64_t{1} << 40}, {"GB", 1 << 30}, {"MB", 1 << 20}, {"kB", 1 << 10}, {"B", 1}};
constexpr Multiple kTimeUnits[] = {{"d", 86'400'000'000}, {"h", 3'600'000'000}, {"min", 60'000'000},
                                   {"s", 1'000'000},      {"ms", 1000},         {"us", 1}};

std::span<const Multiple> MultiplesOf(SettingUnit unit) {
  if (unit == SettingUnit::kNone) return {};
  if (unit >= SettingUnit::kMilliseconds) return kTimeUnits;
  return kMemoryUnits;
}

int64_t SizeOf(SettingUnit unit) {
  constexpr int64_t kSizes[] = {1, 1 << 10, 8192, 1 << 20, 1000, 1'000'000};
  return kSizes[static_cast<int>(unit)];
}

bool IsSpace(char character) {
  return character == ' ' || (character >= '\t' && character <= '\r');
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string FormatReal(double value) {
  char buffer[400];
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e15);
  const auto format = plain ? std::chars_format::fixed : std::chars_format::general;
  return {buffer, std::to_chars(buffer, buffer + sizeof buffer, value, format).ptr};
}

template <typename Number>
Number ReadNumber(std::string_view kept) {
  Number number = 0;
  std::from_chars(kept.data(), kept.data() + kept.size(), number);
  return number;
}

StatusOr<std::string> NormalizeNumber(const SettingDefinition& definition, std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  double number = std::strtod(terminated.c_str(), &end);
  if (end == terminated.c_str() || std::isnan(number)) return InvalidSetting(definition.name, text);
  if (const std::string_view suffix = Trim(end); !suffix.empty()) {
    const std::span<const Multiple> multiples = MultiplesOf(definition.unit);
    const auto found = std::find_if(multiples.begin(), multiples.end(),
                                    [&](const Multiple& unit) { return unit.suffix == suffix; });
    if (found == multiples.end()) {
      std::string valid;
      for (const Multiple& unit : multiples) Append(valid, valid.empty() ? "" : ", ", unit.suffix);
      if (valid.empty()) return InvalidSetting(definition.name, text);
      return InvalidSetting(definition.name, text).Hint("Valid units are ", valid, ".");
    }
    number *= static_cast<double>(found->size) / static_cast<double>(SizeOf(definition.unit));
  }
  if (definition.type == SettingType::kInteger) number = std::rint(number) + 0.0;  // No -0.
  if (number < definition.minimum || number > definition.maximum) {
    return SqlError(sqlstate::kInvalidParameterValue, FormatReal(number),
                    " is outside the valid range for parameter ", Quoted(definition.name), " (",
                    FormatReal(definition.minimum), " .. ", FormatReal(definition.maximum), ")");
  }
  return FormatReal(number);
}

StatusOr<std::string> NormalizeChoice(const SettingDefinition& definition, std::string_view text) {
  std::string wanted = LowerAscii(text);
  const auto& choices = definition.choices;
  const auto offered = [&](std::string_view choice) {
    return std::find(choices.begin(), choices.end(), choice) != choices.end();
  };
  if (offered(wanted)) return wanted;
  if (const std::optional<bool> flag = ParseBoolOption(text); flag && offered("on")) {
    return std::string(*flag ? "on" : "off");
  }
  std::string valid;
  for (const std::string& choice : choices) Append(valid, valid.empty() ? "" : ", ", choice);
  return InvalidSetting(definition.name, text).Hint("Available values: ", valid, ".");
}

}  // namespace

std::string LowerAscii(std::string_view text) {
  std::string lower(text);
  for (char& character : lower) {
    if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
  }
  return lower;
}

SqlError InvalidSetting(std::string_view name, std::string_view value) {
  return SqlError(sqlstate::kInvalidParameterValue, "invalid value for parameter ", Quoted(name),
                  ": ", Quoted(value));
}

std::optional<bool> ParseBoolOption(std::string_view text) {
  const std::string word = LowerAscii(text);
  const auto abbreviates = [&](std::string_view full, size_t shortest) {
    return word.size() >= shortest && full.starts_with(word);
  };
  if (abbreviates("true", 1) || abbreviates("yes", 1) || word == "on" || word == "1") return true;
  if (abbreviates("false", 1) || abbreviates("no", 1) || abbreviates("off", 2) || word == "0") {
    return false;
  }
  return std::nullopt;
}

std::string_view UnitName(SettingUnit unit) {
  constexpr std::string_view kNames[] = {"", "kB", "8kB", "MB", "ms", "s"};
  return kNames[static_cast<int>(unit)];
}

std::optional<std::vector<std::string>> SplitIdentifierList(std::string_view list) {
  std::vector<std::string> names;
  list = Trim(list);
  while (!list.empty()) {
    std::string name;
    if (list.front() == '"') {
      while (list.starts_with('"')) {  // Each further round follows a doubled quote.
        const size_t close = list.find('"', 1);
        if (close == std::string_view::npos) return std::nullopt;
        name.append(list.substr(1, close - 1));
        list.remove_prefix(close + 1);
        if (list.starts_with('"')) name.push_back('"');
      }
    } else {
      const size_t length = std::min(list.find_first_of(", \t\n\r"), list.size());
      if (length == 0) return std::nullopt;
      name = LowerAscii(list.substr(0, length));
      list.remove_prefix(length);
    }
    names.push_back(std::move(name));
    list = Trim(list);
    if (list.empty()) break;
    if (list.front() != ',') return std::nullopt;
    list = Trim(list.substr(1));
    if (list.empty()) return std::nullopt;
  }
  return names;
}

StatusOr<std::string> NormalizeSetting(const SettingDefinition& definition, std::string_view text) {
  switch (definition.type) {
    case SettingType::kBool:
      if (const std::optional<bool> flag = ParseBoolOption(text)) {
        return std::string(*flag ? "on" : "off");
      }
      return SqlError(sqlstate::kInvalidParameterValue, "parameter ", Quoted(definition.name),
                      " requires a Boolean value");
    case SettingType::kInteger:
    case SettingType::kReal:
      return NormalizeNumber(definition, text);
    case SettingType::kEnum:
      return NormalizeChoice(definition, text);
    case SettingType::kString:
      break;
  }
  return std::string(text);
}

std::string DisplaySetting(const SettingDefinition& definition, std::string_view kept) {
  if (definition.type != SettingType::kInteger) return std::string(kept);
  const int64_t amount = ReadNumber<int64_t>(kept) * SizeOf(definition.unit);
  for (const Multiple& unit : MultiplesOf(definition.unit)) {
    if (amount > 0 && amount % unit.size == 0) return Cat(amount / unit.size, unit.suffix);
  }
  return std::string(kept);
}

void WriteField(const SettingDefinition& definition, std::string_view kept, SettingValues& values) {
  const SettingDefinition::Field& field = definition.field;
  if (const auto* flag = std::get_if<bool SettingValues::*>(&field)) {
    values.** flag = kept == "on";
  } else if (const auto* integer = std::get_if<int64_t SettingValues::*>(&field)) {
    values.** integer = ReadNumber<int64_t>(kept);
  } else if (const auto* real = std::get_if<double SettingValues::*>(&field)) {
    values.** real = ReadNumber<double>(kept);
  } else if (const auto* text = std::get_if<std::string SettingValues::*>(&field)) {
    values.** text = kept;
  } else {
    const auto& choices = definition.choices;
    reinterpret_cast<uint8_t*>(&values)[std::get<size_t>(field)] =
        std::find(choices.begin(), choices.end(), kept) - choices.begin();
  }
}

std::string ReadField(const SettingDefinition& definition, const SettingValues& values) {
  const SettingDefinition::Field& field = definition.field;
  if (const auto* flag = std::get_if<bool SettingValues::*>(&field)) {
    return values.**flag ? "on" : "off";
  }
  if (const auto* integer = std::get_if<int64_t SettingValues::*>(&field)) {
    return Cat(values.**integer);
  }
  if (const auto* real = std::get_if<double SettingValues::*>(&field)) {
    return FormatReal(values.**real);
  }
  if (const auto* text = std::get_if<std::string SettingValues::*>(&field)) return values.**text;
  return definition.choices[reinterpret_cast<const uint8_t*>(&values)[std::get<size_t>(field)]];
}

}  // namespace tenon
