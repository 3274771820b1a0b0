// The files of the system's time zone database.
#ifndef TENON_PLUGINS_LIB_CALENDAR_ZONE_FILES_H_
#define TENON_PLUGINS_LIB_CALENDAR_ZONE_FILES_H_

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::calendar {

// The path of the zone file called `name` in any case. Only entries of the database's own folders
// match, so no name reaches another file.
std::optional<std::filesystem::path> ZoneFile(std::string_view name);

// In order, the names of the files that may be zones.
std::vector<std::string> ZoneFileNames();

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_ZONE_FILES_H_
