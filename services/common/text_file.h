// The small text files that a plugin's author writes.
#ifndef TENON_SERVICES_COMMON_TEXT_FILE_H_
#define TENON_SERVICES_COMMON_TEXT_FILE_H_

#include <filesystem>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/status.h"

namespace tenon {

// Fails with 58P01 for what is not a readable file, and with 54000 past 64 MiB.
StatusOr<std::string> ReadTextFile(const std::filesystem::path& path);

// Lines of "key: value". An indented line continues the value before it, and one that starts with
// "#" is a comment.
class KeyValues {
 public:
  // Fails with 42601, naming the line, on an unknown key or a second value for one of `single`.
  static StatusOr<KeyValues> Parse(std::string_view text,
                                   std::initializer_list<std::string_view> single,
                                   std::initializer_list<std::string_view> repeatable = {});

  std::string Get(const std::string& key, const std::string& fallback = "") const;
  std::vector<std::string> GetAll(const std::string& key) const;

 private:
  std::multimap<std::string, std::string> values_;
};

}  // namespace tenon

#endif  // TENON_SERVICES_COMMON_TEXT_FILE_H_
