#include "services/shell/stats.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <numeric>

#include "absl/strings/str_format.h"
#include "services/shell/interrupts.h"

namespace tenon::shell {
namespace {

constexpr size_t kHistorySamples = 16;
constexpr size_t kNumberWidth = 8;
constexpr uint32_t kFloat8Oid = 701;

std::string LabelText(const RemoteMetric& metric) {
  std::string text;
  for (const auto& [name, value] : metric.labels)
    Append(text, text.empty() ? "" : " ", name, '=', value);
  return text;
}

// Such as "12.3k".
std::string Compact(double number) {
  std::string_view suffixes = " kMGTP";
  for (; std::abs(number) >= 999.5 && suffixes.size() > 1; number /= 1000)
    suffixes.remove_prefix(1);
  return absl::StrFormat("%*.3g%c", kNumberWidth - 1, std::abs(number) < 0.001 ? 0 : number,
                         suffixes.front());
}

std::string Sparkline(const std::deque<double>& history) {
  constexpr std::string_view kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const double highest = history.empty() ? 0 : *std::max_element(history.begin(), history.end());
  std::string line;
  for (const double value : history)
    line += kBars[value > 0 && std::isfinite(highest) ? std::lround(value / highest * 7) : 0];
  return line;
}

std::string Fitted(std::string text, size_t width) {
  text.resize(std::min(text.size(), 4 * width));
  while (!text.empty() && DisplayWidth(text) > width) {
    while ((text.back() & 0xC0) == 0x80) text.pop_back();
    text.pop_back();
  }
  return text + std::string(width - DisplayWidth(text), ' ');
}

Status Watch(Remote& remote, const std::string& prefix) {
  TopView view;
  for (auto last = std::chrono::steady_clock::now(); !InterruptHandler::TakeInterrupt(); sleep(1)) {
    ASSIGN_OR_RETURN(const std::vector<RemoteMetric> metrics, remote.Metrics(prefix));
    const auto now = std::chrono::steady_clock::now();
    view.Add(metrics, std::chrono::duration<double>(now - std::exchange(last, now)).count());
    winsize size{};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < 2) size = {24, 80};
    std::cout << "\x1b[H";
    for (const std::string& line : view.Lines(size.ws_row - 1, size.ws_col - 1))
      std::cout << line << "\x1b[K\n";
    std::cout << "\x1b[JCtrl-C quits." << std::flush;
  }
  return OkStatus();
}

}  // namespace

Status PrintStats(Remote& remote, const std::string& prefix, OutputFormat format,
                  std::ostream& out) {
  ASSIGN_OR_RETURN(const std::vector<RemoteMetric> metrics, remote.Metrics(prefix));
  Printer printer(format, out, out);
  printer.OnColumns({{"metric"}, {"labels"}, {"value", kFloat8Oid}});
  for (const RemoteMetric& metric : metrics) {
    printer.OnRow(
        {metric.name, LabelText(metric),
         std::isfinite(metric.value) ? Cell(absl::StrFormat("%.15g", metric.value)) : Cell()});
  }
  printer.OnComplete("SELECT");
  return OkStatus();
}

Status RunTop(Remote& remote, const std::string& prefix) {
  if (isatty(STDOUT_FILENO) == 0)
    return SqlError(sqlstate::kIoError, "top needs a terminal").Hint("Use tenon stats.");
  const InterruptHandler handler([] {});
  std::cout << "\x1b[?1049h";  // The alternate screen.
  Status status = Watch(remote, prefix);
  std::cout << "\x1b[?1049l" << std::flush;
  return status;
}

void TopView::Add(const std::vector<RemoteMetric>& metrics, double seconds) {
  std::map<std::string, Series> current;
  for (const RemoteMetric& metric : metrics) {
    std::string title = metric.name.substr(metric.name.starts_with("tenon_") ? 6 : 0);
    for (const auto& [name, value] : metric.labels) Append(title, ' ', value);
    const auto old = series_.find(title);
    Series& series = current[title];
    if (old != series_.end()) series = std::move(old->second);
    series.is_counter = metric.name.ends_with("_total");
    if (!series.is_counter) {
      series.history.push_back(metric.value);
    } else if (old != series_.end()) {
      series.history.push_back(std::max(metric.value - series.value, 0.0) / seconds);
    }
    if (series.history.size() > kHistorySamples) series.history.pop_front();
    series.value = metric.value;
  }
  series_ = std::move(current);
}

std::vector<std::string> TopView::Lines(size_t max_lines, size_t width) const {
  // Moving counters by their rate, then gauges, then counters at rest.
  std::multimap<double, const std::pair<const std::string, Series>*, std::greater<>> ranked;
  for (const auto& entry : series_) {
    const std::deque<double>& history = entry.second.history;
    const double activity = std::accumulate(history.begin(), history.end(), 0.0);
    const double counter_rank = activity > 0 ? activity : -1;
    ranked.emplace(entry.second.is_counter ? counter_rank : 0, &entry);
  }
  const size_t figures_width = 2 * kNumberWidth + 2 + kHistorySamples;
  const size_t title_width = std::max(width, figures_width + 10) - figures_width;
  std::vector<std::string> lines = {Fitted("METRIC", title_width) + "  VALUE   PER S   RECENT"};
  for (auto next = ranked.begin(); next != ranked.end() && lines.size() < max_lines; ++next) {
    const auto& [title, series] = *next->second;
    const bool has_rate = series.is_counter && !series.history.empty();
    lines.push_back(Cat(Fitted(Printable(title), title_width), Compact(series.value),
                        has_rate ? Compact(series.history.back()) : std::string(kNumberWidth, ' '),
                        "  ", Sparkline(series.history)));
  }
  return lines;
}

}  // namespace tenon::shell
