#ifndef TENON_SERVICES_INDEX_KIT_TRIAL_H_
#define TENON_SERVICES_INDEX_KIT_TRIAL_H_

#include <filesystem>
#include <string>

#include "services/index_kit/description.h"

namespace tenon::kit {

// Puts an index method through a build and rounds of concurrent writes, vacuum and power loss,
// comparing it with the table throughout. Returns a line on what was done, or the first fault,
// whose message says at which stage it showed.
StatusOr<std::string> RunTrial(const IndexDescription& description,
                               const std::filesystem::path& plugin_dir);

}  // namespace tenon::kit

#endif  // TENON_SERVICES_INDEX_KIT_TRIAL_H_
