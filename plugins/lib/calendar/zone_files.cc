#include "plugins/lib/calendar/zone_files.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <mutex>
#include <utility>

#include "plugins/lib/calendar/ascii.h"

namespace tenon::calendar {
namespace {

std::filesystem::path ZoneFolder() {
  const char* folder = std::getenv("TZDIR");
  return folder != nullptr ? folder : "/usr/share/zoneinfo";
}

std::string InLowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = Lower(c);
  return lower;
}

// Each folder is read once, since any word in a bad date is looked for.
std::optional<std::filesystem::path> EntryOf(const std::filesystem::path& folder,
                                             std::string_view name) {
  using Entries = std::map<std::string, std::filesystem::path>;
  static auto& mutex = *new std::mutex;
  static auto& folders = *new std::map<std::string, Entries>;
  const std::scoped_lock lock(mutex);
  auto known = folders.find(folder.native());
  if (known == folders.end()) {
    Entries entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end;
         entry.increment(error)) {
      entries.emplace(InLowerCase(entry->path().filename().native()), entry->path());
    }
    if (error) return std::nullopt;
    known = folders.emplace(folder.native(), std::move(entries)).first;
  }
  const auto found = known->second.find(InLowerCase(name));
  return found == known->second.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

std::optional<std::filesystem::path> ZoneFile(std::string_view name) {
  std::optional<std::filesystem::path> path = ZoneFolder();
  do {
    path = EntryOf(*path, TakeWhile(name, [](char c) { return c != '/'; }));
  } while (path && Take(name, '/'));
  return path;
}

std::vector<std::string> ZoneFileNames() {
  const std::filesystem::path folder = ZoneFolder();
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; entry != end;
       entry.increment(error)) {
    std::string name = entry->path().lexically_relative(folder);
    // The entries in lower case are tables, and copies of the whole database.
    if (name.front() != Upper(name.front())) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file(error)) {
      names.push_back(std::move(name));
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace tenon::calendar
