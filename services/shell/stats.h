// tenon stats and tenon top. Both show the metrics whose names start with a prefix.
#ifndef TENON_SERVICES_SHELL_STATS_H_
#define TENON_SERVICES_SHELL_STATS_H_

#include <deque>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "services/shell/printer.h"

namespace tenon::shell {

Status PrintStats(Remote& remote, const std::string& prefix, OutputFormat format,
                  std::ostream& out);

// Redraws the terminal each second, until Ctrl-C.
Status RunTop(Remote& remote, const std::string& prefix);

// The recent past of each metric. A counter, whose name ends in "_total", is shown as a rate.
class TopView {
 public:
  // `seconds` have passed since the last sample.
  void Add(const std::vector<RemoteMetric>& metrics, double seconds);

  // The busiest first.
  std::vector<std::string> Lines(size_t max_lines, size_t width) const;

 private:
  struct Series {
    bool is_counter = false;
    double value = 0;
    std::deque<double> history;
  };

  std::map<std::string, Series> series_;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_STATS_H_
