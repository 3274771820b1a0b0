#include "services/common/text_file.h"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "absl/strings/ascii.h"

namespace tenon {
namespace {

constexpr uintmax_t kMaxTextFileBytes = uintmax_t{64} << 20;

std::string Trimmed(std::string text) {
  absl::StripAsciiWhitespace(&text);
  return text;
}

bool IsAmong(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

}  // namespace

StatusOr<std::string> ReadTextFile(const std::filesystem::path& path) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  std::ifstream file;
  if (!error) file.open(path, std::ios::binary);
  if (!file.is_open())
    return SqlError(sqlstate::kUndefinedFile, "cannot read ", Quoted(path.string()));
  if (size > kMaxTextFileBytes)
    return SqlError(sqlstate::kProgramLimitExceeded, Quoted(path.string()), " is over 64 MiB");
  std::ostringstream content;
  content << file.rdbuf();
  return content.str();
}

StatusOr<KeyValues> KeyValues::Parse(std::string_view text,
                                     std::initializer_list<std::string_view> single,
                                     std::initializer_list<std::string_view> repeatable) {
  KeyValues parsed;
  std::string* last_value = nullptr;
  std::istringstream lines{std::string(text)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    const std::string content = Trimmed(line);
    if (content.empty() || content.starts_with('#')) continue;
    if (last_value != nullptr && absl::ascii_isblank(line[0])) {
      Append(*last_value, last_value->empty() ? "" : " ", content);
      continue;
    }
    const size_t colon = content.find(':');
    if (colon == std::string::npos)
      return SqlError(sqlstate::kSyntaxError, "line ", number, ": expected \"key: value\"");
    const std::string key = Trimmed(content.substr(0, colon));
    if (!IsAmong(key, single) && !IsAmong(key, repeatable)) {
      std::string known;
      for (const auto keys : {single, repeatable}) {
        for (const std::string_view name : keys) Append(known, known.empty() ? "" : ", ", name);
      }
      return SqlError(sqlstate::kSyntaxError, "line ", number, ": unknown key ", Quoted(key))
          .Hint("The keys are ", known, ".");
    }
    if (IsAmong(key, single) && parsed.values_.contains(key))
      return SqlError(sqlstate::kSyntaxError, "line ", number, ": a second ", Quoted(key));
    last_value = &parsed.values_.emplace(key, Trimmed(content.substr(colon + 1)))->second;
  }
  return parsed;
}

std::string KeyValues::Get(const std::string& key, const std::string& fallback) const {
  const auto found = values_.find(key);
  return found == values_.end() ? fallback : found->second;
}

std::vector<std::string> KeyValues::GetAll(const std::string& key) const {
  std::vector<std::string> all;
  for (auto [at, end] = values_.equal_range(key); at != end; ++at) all.push_back(at->second);
  return all;
}

}  // namespace tenon
