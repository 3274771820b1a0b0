#include "core/commands/copy/copy_options.h"

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <map>

#include "absl/strings/ascii.h"
#include "core/base/settings.h"

namespace tenon {
namespace {

using Form = ast::Option::Form;
using Given = std::map<std::string_view, const ast::Option*>;

constexpr std::string_view kNames[] = {"format",      "freeze",         "delimiter",    "null",
                                       "default",     "header",         "quote",        "escape",
                                       "force_quote", "force_not_null", "force_null",   "encoding",
                                       "on_error",    "reject_limit",   "log_verbosity"};

template <typename... Pieces>
SqlError Invalid(const Pieces&... message) {
  return SqlError(sqlstate::kInvalidParameterValue, message...);
}
template <typename... Pieces>
SqlError Unsupported(const Pieces&... message) {
  return SqlError(sqlstate::kFeatureNotSupported, message...);
}

std::string Upper(std::string_view name) { return absl::AsciiStrToUpper(std::string(name)); }

// The position of the option's value among `words`.
StatusOr<int> ReadWord(const ast::Option& option, std::initializer_list<std::string_view> words) {
  const auto* found = std::find(words.begin(), words.end(), absl::AsciiStrToLower(option.value));
  if (found != words.end()) return static_cast<int>(found - words.begin());
  return Invalid("COPY ", Upper(option.name), ' ', Quoted(option.value), " not recognized")
      .At(option.offset);
}

StatusOr<bool> ReadFlag(const ast::Option& option) {
  if (option.form == Form::kNoValue) return true;
  if (const std::optional<bool> flag = ParseBoolOption(option.value)) return *flag;
  return SqlError(sqlstate::kSyntaxError, option.name, " requires a Boolean value");
}

Status ReadColumns(const ast::Option& option, CopyColumnChoice& choice) {
  choice = {option.form == Form::kStar, option.list};
  if (choice.given()) return OkStatus();
  return Invalid("argument to option ", Quoted(option.name), " must be a list of column names")
      .At(option.offset);
}

Status CheckEncoding(const ast::Option& option) {
  std::string letters = absl::AsciiStrToLower(option.value);
  std::erase_if(letters, [](char character) { return character == '-' || character == '_'; });
  if (letters == "utf8" || letters == "unicode" || letters == "sqlascii") return OkStatus();
  return NotSupported(Cat("COPY encoding ", Quoted(option.value))).At(option.offset);
}

// All but those whose default depends on the format.
Status ReadOne(const ast::Option& option, bool is_from, CopyOptions& options) {
  const std::string& name = option.name;
  if (name == "force_quote") return ReadColumns(option, options.force_quote);
  if (name == "force_not_null") return ReadColumns(option, options.force_not_null);
  if (name == "force_null") return ReadColumns(option, options.force_null);
  if (name == "freeze") {
    ASSIGN_OR_RETURN(options.freeze, ReadFlag(option));
  } else if (name == "header" && absl::AsciiStrToLower(option.value) == "match") {
    if (!is_from) return Unsupported("cannot use \"match\" with HEADER in COPY TO");
    options.header = CopyOptions::Header::kMatch;
  } else if (name == "header") {
    ASSIGN_OR_RETURN(const bool present, ReadFlag(option));
    if (present) options.header = CopyOptions::Header::kPresent;
  } else if (option.form == Form::kNoValue || option.form == Form::kStar ||
             option.form == Form::kList) {
    return SqlError(sqlstate::kSyntaxError, name, " requires a parameter");
  } else if (name == "format") {
    ASSIGN_OR_RETURN(const int syntax, ReadWord(option, {"text", "csv", "binary"}));
    options.syntax = static_cast<CopyOptions::Syntax>(syntax);
  } else if (name == "on_error") {
    if (!is_from) return Invalid("COPY ON_ERROR cannot be used with COPY TO").At(option.offset);
    ASSIGN_OR_RETURN(const int action, ReadWord(option, {"stop", "ignore"}));
    options.skips_bad_rows = action == 1;
  } else if (name == "log_verbosity") {
    ASSIGN_OR_RETURN(const int verbosity, ReadWord(option, {"silent", "default", "verbose"}));
    options.verbosity = static_cast<CopyOptions::Verbosity>(verbosity);
  } else if (name == "reject_limit") {
    const char* end = option.value.data() + option.value.size();
    if (std::from_chars(option.value.data(), end, options.reject_limit).ptr != end ||
        options.reject_limit == 0) {
      return Invalid("REJECT_LIMIT (", option.value, ") must be greater than zero");
    }
  } else if (name == "encoding") {
    return CheckEncoding(option);
  }
  return OkStatus();
}

Status ReadCharacter(const Given& given, std::string_view name, char& character) {
  const auto found = given.find(name);
  if (found == given.end()) return OkStatus();
  if (found->second->value.size() != 1)
    return Unsupported("COPY ", name, " must be a single one-byte character");
  character = found->second->value[0];
  return OkStatus();
}

Status CheckMarker(const CopyOptions& options, std::string_view name, const std::string& marker,
                   const char* clash_state) {
  if (marker.find_first_of("\r\n") != std::string::npos) {
    return Invalid("COPY ", name, " representation cannot use newline or carriage return");
  }
  if (marker.find(options.delimiter) != std::string::npos) {
    return SqlError(clash_state, "COPY delimiter character must not appear in the ", Upper(name),
                    " specification");
  }
  if (options.is_csv() && marker.find(options.quote) != std::string::npos) {
    return SqlError(clash_state, "CSV quote character must not appear in the ", Upper(name),
                    " specification");
  }
  return OkStatus();
}

Status ReadPunctuation(const Given& given, CopyOptions& options) {
  if (options.is_csv()) {
    options.delimiter = ',';
    options.null_marker.clear();
  }
  RETURN_IF_ERROR(ReadCharacter(given, "delimiter", options.delimiter));
  RETURN_IF_ERROR(ReadCharacter(given, "quote", options.quote));
  options.escape = options.quote;
  RETURN_IF_ERROR(ReadCharacter(given, "escape", options.escape));
  if (given.contains("null")) options.null_marker = given.at("null")->value;
  if (given.contains("default")) options.default_marker = given.at("default")->value;

  const char delimiter = options.delimiter;
  if (delimiter == '\r' || delimiter == '\n')
    return Invalid("COPY delimiter cannot be newline or carriage return");
  const bool starts_escape = delimiter == '\\' || delimiter == '.' ||
                             absl::ascii_islower(delimiter) || absl::ascii_isdigit(delimiter);
  if (!options.is_csv() && starts_escape)
    return Invalid("COPY delimiter cannot be \"", delimiter, '"');
  if (options.is_csv() && delimiter == options.quote)
    return Invalid("COPY delimiter and quote must be different");
  RETURN_IF_ERROR(
      CheckMarker(options, "null", options.null_marker, sqlstate::kInvalidParameterValue));
  if (!options.default_marker) return OkStatus();
  if (options.default_marker == options.null_marker) {
    return Unsupported("NULL specification and DEFAULT specification cannot be the same");
  }
  return CheckMarker(options, "default", *options.default_marker, sqlstate::kFeatureNotSupported);
}

Status CheckCombination(const Given& given, bool is_from, const CopyOptions& options) {
  if (options.is_binary()) {
    for (const std::string_view name : {"delimiter", "null", "default"}) {
      if (given.contains(name))
        return SqlError(sqlstate::kSyntaxError, "cannot specify ", Upper(name), " in BINARY mode");
    }
    if (options.header != CopyOptions::Header::kNone)
      return Unsupported("cannot specify HEADER in BINARY mode");
    if (options.skips_bad_rows)
      return SqlError(sqlstate::kSyntaxError, "only ON_ERROR STOP is allowed in BINARY mode");
  }
  for (const std::string_view name :
       {"quote", "escape", "force_quote", "force_not_null", "force_null"}) {
    if (!options.is_csv() && given.contains(name))
      return Unsupported("COPY ", Upper(name), " requires CSV mode");
  }
  if (options.reject_limit != 0 && !options.skips_bad_rows) {
    return Invalid("COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE");
  }
  if (is_from)
    return options.force_quote.given()
               ? Unsupported("COPY FORCE_QUOTE cannot be used with COPY FROM")
               : OkStatus();
  for (const std::string_view name : {"force_not_null", "force_null"}) {
    if (given.contains(name)) return Invalid("COPY ", Upper(name), " cannot be used with COPY TO");
  }
  if (options.freeze) return Invalid("COPY FREEZE cannot be used with COPY TO");
  if (given.contains("default")) return Unsupported("COPY DEFAULT cannot be used with COPY TO");
  return OkStatus();
}

}  // namespace

StatusOr<CopyOptions> CopyOptions::Read(const ast::OptionList& list, bool is_from) {
  CopyOptions options;
  Given given;
  for (const ast::Option& option : list) {
    if (std::find(std::begin(kNames), std::end(kNames), option.name) == std::end(kNames)) {
      return SqlError(sqlstate::kSyntaxError, "option ", Quoted(option.name), " not recognized")
          .At(option.offset);
    }
    if (!given.emplace(option.name, &option).second) {
      return SqlError(sqlstate::kSyntaxError, "conflicting or redundant options").At(option.offset);
    }
    RETURN_IF_ERROR(ReadOne(option, is_from, options));
  }
  RETURN_IF_ERROR(CheckCombination(given, is_from, options));
  RETURN_IF_ERROR(ReadPunctuation(given, options));
  return options;
}

}  // namespace tenon
