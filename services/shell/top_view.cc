#include "services/shell/top_view.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"
#include "services/shell/printer.h"

namespace tenon::shell {
namespace {

constexpr size_t kHistorySamples = 60;
constexpr size_t kNumberWidth = 9;

// A column of the overview is the sum of the metrics that lead to it.
struct Source {
  std::string_view metric;
  const char* column;
};

constexpr Source kServerSources[] = {
    {"tenon_database_commits_total", "commits"},
    {"tenon_database_rollbacks_total", "rollbacks"},
    {"tenon_database_rows_read_total", "rows read"},
    {"tenon_database_rows_inserted_total", "rows written"},
    {"tenon_database_rows_updated_total", "rows written"},
    {"tenon_database_rows_deleted_total", "rows written"},
    {"tenon_buffer_pool_reads_total", "page reads"},
    {"tenon_wal_bytes_total", "log bytes"},
    {"tenon_sessions", "sessions"},
    {"tenon_buffer_pool_pages", "pool"},
    {"tenon_buffer_pool_cached_pages", "cached"},
    {"tenon_buffer_pool_dirty_pages", "dirty"},
};
constexpr const char* kServerRates[] = {"commits",      "rollbacks",  "rows read",
                                        "rows written", "page reads", "log bytes"};

constexpr Source kTableSources[] = {
    {"tenon_table_scans_total", "scans"},           {"tenon_index_scans_total", "lookups"},
    {"tenon_table_rows_read_total", "read"},        {"tenon_index_entries_read_total", "read"},
    {"tenon_table_rows_inserted_total", "written"}, {"tenon_table_rows_updated_total", "written"},
    {"tenon_table_rows_deleted_total", "written"},
};

constexpr Source kStatementSources[] = {
    {"tenon_statement_calls_total", "calls"},
    {"tenon_statement_seconds_total", "seconds"},
    {"tenon_statement_p50_seconds", "p50"},
    {"tenon_statement_p99_seconds", "p99"},
};

template <size_t kCount>
const char* ColumnOf(const Source (&sources)[kCount], const RemoteMetric& metric) {
  for (const Source& source : sources) {
    if (source.metric == metric.name) return source.column;
  }
  return nullptr;
}

std::string LabelOf(const RemoteMetric& metric, const char* name) {
  const auto found = metric.labels.find(name);
  return found != metric.labels.end() ? found->second : "";
}

// Such as "12.3k".
std::string Compact(double number) {
  std::string_view suffixes = " kMGTP";
  for (; std::abs(number) >= 999.5 && suffixes.size() > 1; number /= 1000)
    suffixes.remove_prefix(1);
  const std::string digits = absl::StrFormat("%.3g", std::abs(number) < 0.001 ? 0 : number);
  return suffixes.front() == ' ' ? digits : digits + suffixes.front();
}

std::string Duration(double seconds) {
  if (seconds >= 0.9995) return Compact(seconds) + "s";
  return seconds >= 0.0009995 ? Compact(seconds * 1e3) + "ms" : Compact(seconds * 1e6) + "us";
}

// The last `width` values, scaled to the highest of them.
std::string Sparkline(const std::vector<double>& history, size_t width) {
  constexpr std::string_view kBars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const auto first = history.end() - static_cast<ptrdiff_t>(std::min(width, history.size()));
  const double highest = first == history.end() ? 0 : *std::max_element(first, history.end());
  std::string line;
  for (auto value = first; value != history.end(); ++value)
    line += kBars[*value > 0 ? std::lround(*value / highest * 7) : 0];
  return line;
}

std::string Fitted(std::string text, size_t width) {
  for (size_t shown = 0; (shown = DisplayWidth(text)) > width;) {
    // Each character takes at most two cells.
    for (size_t surplus = (shown - width + 1) / 2; surplus > 0; --surplus) {
      while (text.size() > 1 && (text.back() & 0xC0) == 0x80) text.pop_back();
      text.pop_back();
    }
  }
  return text + std::string(width - DisplayWidth(text), ' ');
}

// The title takes the room that the figures and the sparkline leave.
std::string Row(size_t width, std::string_view title, const std::vector<std::string>& figures,
                const std::string& sparkline) {
  const size_t taken = figures.size() * kNumberWidth + 2 + width / 6;
  std::string text = Fitted(Printable(title), std::max(width, taken + 12) - taken);
  for (const std::string& figure : figures) text += absl::StrFormat("%*s", kNumberWidth, figure);
  return Cat(text, "  ", sparkline);
}

}  // namespace

double TopView::Series::recent() const {
  constexpr size_t kRecentSamples = 5;
  const auto count = static_cast<ptrdiff_t>(std::min(kRecentSamples, history.size()));
  return std::accumulate(history.end() - count, history.end(), 0.0);
}

const TopView::Series& TopView::Subject::operator[](const std::string& column) const {
  static const Series kNone;
  const auto found = columns.find(column);
  return found != columns.end() ? found->second : kNone;
}

void TopView::Sort(const RemoteMetric& metric, Sample& sample) {
  const auto add = [&](Subject& subject, const std::string& column) {
    Series& series = subject.columns[column];
    series.is_counter = metric.name.ends_with("_total");
    series.value += metric.value;
  };
  if (const char* column = ColumnOf(kServerSources, metric)) add(sample.server[""], column);
  if (metric.name == "tenon_activity_sessions" || metric.name == "tenon_locks")
    add(sample.server[""], LabelOf(metric, "state"));
  if (const char* column = ColumnOf(kTableSources, metric); column != nullptr && metric.value > 0) {
    const std::string title = Cat(LabelOf(metric, "database"), '.', LabelOf(metric, "schema"), '.',
                                  LabelOf(metric, "table"));
    Subject& table = sample.tables[title];
    table.title = title;
    add(table, column);
    add(table, "all");
  }
  if (const char* column = ColumnOf(kStatementSources, metric)) {
    Subject& statement =
        sample.statements[Cat(LabelOf(metric, "queryid"), ' ', LabelOf(metric, "database"), ' ',
                              LabelOf(metric, "role"))];
    statement.title = LabelOf(metric, "query");
    add(statement, column);
  }
}

// A counter that appears after the first sample has risen from zero.
void TopView::Continue(Subjects& now, Subjects& before, double seconds, bool is_first) {
  for (auto& [key, subject] : now) {
    for (auto& [column, series] : subject.columns) {
      Series& old = before[key].columns[column];
      series.history = std::move(old.history);
      if (!series.is_counter) {
        series.history.push_back(series.value);
      } else if (!is_first) {
        series.history.push_back(std::max(series.value - old.value, 0.0) / seconds);
      }
      if (series.history.size() > kHistorySamples) series.history.erase(series.history.begin());
    }
  }
}

void TopView::Add(const std::vector<RemoteMetric>& metrics, double seconds) {
  Sample sample;
  sample.server[""];
  for (const RemoteMetric& metric : metrics) {
    if (!std::isfinite(metric.value)) continue;
    if (overview_) {
      Sort(metric, sample);
      continue;
    }
    std::string title = metric.name.substr(metric.name.starts_with("tenon_") ? 6 : 0);
    for (const auto& [name, value] : metric.labels) Append(title, ' ', value);
    sample.metrics[title] = {title, {{"", {metric.name.ends_with("_total"), metric.value}}}};
  }
  for (const auto part : {&Sample::server, &Sample::tables, &Sample::statements, &Sample::metrics})
    Continue(sample.*part, last_.*part, seconds, !has_sample_);
  last_ = std::move(sample);
  has_sample_ = true;
}

// Moving counters by their rate, then gauges, then counters at rest by their totals.
std::vector<const TopView::Subject*> TopView::Busiest(const Subjects& subjects,
                                                      const std::string& column, size_t count) {
  std::vector<std::pair<std::pair<double, double>, const Subject*>> ranked;
  for (const auto& [key, subject] : subjects) {
    const Series& series = subject[column];
    const double pace = series.recent() > 0 ? series.recent() : -1;
    ranked.push_back({{series.is_counter ? pace : 0, series.value}, &subject});
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<const Subject*> busiest(std::min(count, ranked.size()));
  for (size_t i = 0; i < busiest.size(); ++i) busiest[i] = ranked[i].second;
  return busiest;
}

void TopView::AddServerLines(size_t width, std::vector<TopLine>& lines) const {
  constexpr size_t kTitleWidth = 14;
  const Subject& server = last_.server.at("");
  const auto percent = [&](const char* part) {
    return std::lround(100 * server[part].value / std::max(server["pool"].value, 1.0));
  };
  const double in_transaction =
      server["idle in transaction"].value + server["idle in transaction (aborted)"].value;
  lines.push_back({Cat("Sessions ", Compact(server["sessions"].value), ": ",
                       Compact(server["active"].value), " active, ", Compact(in_transaction),
                       " in transaction, ", Compact(server["awaited"].value), " blocked.  Pool ",
                       percent("cached"), "% full, ", percent("dirty"), "% dirty.")});
  lines.push_back(
      {absl::StrFormat("%-14s%9s%9s  RECENT", "SERVER", "TOTAL", "PER S"), /*is_heading=*/true});
  const size_t taken = kTitleWidth + 2 * kNumberWidth + 2;
  for (const char* name : kServerRates) {
    const Series& series = server[name];
    lines.push_back(
        {absl::StrFormat("%-14s%9s%9s  %s", name, Compact(series.value), Compact(series.now()),
                         Sparkline(series.history, std::max(width, taken) - taken))});
  }
}

void TopView::AddTableLines(size_t count, size_t width, std::vector<TopLine>& lines) const {
  lines.push_back(
      {Row(width, "TABLE", {"SCANS/S", "INDEX/S", "READ/S", "WRITE/S"}, "RECENT"), true});
  for (const Subject* busy : Busiest(last_.tables, "all", count)) {
    const Subject& table = *busy;
    lines.push_back({Row(width, table.title,
                         {Compact(table["scans"].now()), Compact(table["lookups"].now()),
                          Compact(table["read"].now()), Compact(table["written"].now())},
                         Sparkline(table["all"].history, width / 6))});
  }
}

void TopView::AddStatementLines(size_t count, size_t width, std::vector<TopLine>& lines) const {
  lines.push_back({Row(width, "STATEMENT", {"CALLS/S", "TIME/S", "P50", "P99"}, "RECENT"), true});
  if (last_.statements.empty())
    lines.push_back({"None. They are counted where pg_stat_statements.track is top."});
  for (const Subject* busy : Busiest(last_.statements, "seconds", count)) {
    const Subject& statement = *busy;
    lines.push_back({Row(width, statement.title,
                         {Compact(statement["calls"].now()), Duration(statement["seconds"].now()),
                          Duration(statement["p50"].value), Duration(statement["p99"].value)},
                         Sparkline(statement["seconds"].history, width / 6))});
  }
}

void TopView::AddMetricLines(size_t count, size_t width, std::vector<TopLine>& lines) const {
  lines.push_back({Row(width, "METRIC", {"VALUE", "PER S"}, "RECENT"), true});
  for (const Subject* metric : Busiest(last_.metrics, "", count)) {
    const Series& series = (*metric)[""];
    lines.push_back({Row(width, metric->title,
                         {Compact(series.value), series.is_counter ? Compact(series.now()) : ""},
                         Sparkline(series.history, width / 6))});
  }
}

std::vector<TopLine> TopView::Lines(size_t height, size_t width) const {
  std::vector<TopLine> lines;
  const auto room = [&](size_t reserved) {
    return height - std::min(height, lines.size() + reserved);
  };
  if (!has_sample_) return lines;
  if (overview_) {
    AddServerLines(width, lines);
    const size_t for_statements = std::clamp<size_t>(room(2) / 2, 0, last_.statements.size() + 1);
    AddTableLines(room(2 + for_statements), width, lines);
    AddStatementLines(room(1), width, lines);
  } else {
    AddMetricLines(room(1), width, lines);
  }
  lines.resize(std::min(lines.size(), height));
  for (TopLine& line : lines) line.text = Fitted(std::move(line.text), width);
  return lines;
}

}  // namespace tenon::shell
