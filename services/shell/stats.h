// tenon stats.
#ifndef TENON_SERVICES_SHELL_STATS_H_
#define TENON_SERVICES_SHELL_STATS_H_

#include <ostream>
#include <string>
#include <vector>

#include "services/shell/printer.h"

namespace tenon::shell {

// For people, a table for each sort of subject, with a row for each subject and a column for each
// metric. CSV and JSON have a row for each sample.
void PrintMetrics(const std::vector<RemoteMetric>& metrics, OutputFormat format, std::ostream& out);

// Those of the server's metrics whose names start with `prefix`.
Status PrintStats(Remote& remote, const std::string& prefix, OutputFormat format,
                  std::ostream& out);

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_STATS_H_
