#ifndef TENON_SERVICES_SHELL_TOP_VIEW_H_
#define TENON_SERVICES_SHELL_TOP_VIEW_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "services/shell/remote.h"

namespace tenon::shell {

struct TopLine {
  std::string text;  // Without control characters.
  bool is_heading = false;
};

// The recent past of some metrics, as the lines of a screen. A counter, whose name ends in
// "_total", is shown as a rate.
class TopView {
 public:
  // The overview has the server's rates, and its busiest tables and statements. The other view has
  // each metric by itself.
  explicit TopView(bool overview) : overview_(overview) {}

  // `seconds` have passed since the last sample.
  void Add(const std::vector<RemoteMetric>& metrics, double seconds);

  // No line is wider than `width`. The busiest come first.
  std::vector<TopLine> Lines(size_t height, size_t width) const;

 private:
  struct Series {
    double now() const { return history.empty() ? 0 : history.back(); }
    double recent() const;

    bool is_counter = false;
    double value = 0;
    std::vector<double> history;  // Of a counter's rate or a gauge's value; the newest is last.
  };
  // Something that has a line, and its series by column.
  struct Subject {
    const Series& operator[](const std::string& column) const;

    std::string title;
    std::map<std::string, Series> columns;
  };
  using Subjects = std::map<std::string, Subject>;
  struct Sample {
    Subjects server;
    Subjects tables;
    Subjects statements;
    Subjects metrics;
  };

  static void Sort(const RemoteMetric& metric, Sample& sample);
  static void Continue(Subjects& now, Subjects& before, double seconds, bool is_first);
  static std::vector<const Subject*> Busiest(const Subjects& subjects, const std::string& column,
                                             size_t count);
  void AddServerLines(size_t width, std::vector<TopLine>& lines) const;
  void AddTableLines(size_t count, size_t width, std::vector<TopLine>& lines) const;
  void AddStatementLines(size_t count, size_t width, std::vector<TopLine>& lines) const;
  void AddMetricLines(size_t count, size_t width, std::vector<TopLine>& lines) const;

  const bool overview_;
  bool has_sample_ = false;
  Sample last_;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_TOP_VIEW_H_
