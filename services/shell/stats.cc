#include "services/shell/stats.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_format.h"

namespace tenon::shell {
namespace {

constexpr uint32_t kFloat8Oid = 701;
// Long text, which goes after the figures.
constexpr std::string_view kQueryLabel = "query";

Cell Figure(double value) {
  if (!std::isfinite(value)) return {};
  return value == std::floor(value) ? absl::StrFormat("%.15g", value)
                                    : absl::StrFormat("%.6g", value);
}

void PrintSamples(const std::vector<RemoteMetric>& metrics, Printer& printer) {
  printer.OnColumns({{"metric"}, {"labels"}, {"value", kFloat8Oid}});
  for (const RemoteMetric& metric : metrics) {
    std::string labels;
    for (const auto& [name, value] : metric.labels)
      Append(labels, labels.empty() ? "" : " ", name, '=', value);
    printer.OnRow({metric.name, labels, Figure(metric.value)});
  }
  printer.OnComplete("SELECT");
}

// From the general to the particular.
std::vector<std::string> OrderedLabelNames(const RemoteMetric& metric) {
  const auto rank = [](std::string_view name) {
    constexpr std::string_view kFirst[] = {"database", "schema", "table", "index", "role"};
    return name == kQueryLabel ? std::ssize(kFirst) + 1
                               : std::find(kFirst, std::end(kFirst), name) - kFirst;
  };
  std::vector<std::string> names;
  for (const auto& [name, value] : metric.labels) names.push_back(name);
  std::stable_sort(names.begin(), names.end(),
                   [&](const auto& a, const auto& b) { return rank(a) < rank(b); });
  return names;
}

// "tenon_table" of "tenon_table_scans_total", and "hnsw" of "hnsw_searches_total".
std::string SubjectOf(const std::string& name) {
  constexpr std::string_view kOwn = "tenon_";
  return name.substr(0, name.find('_', name.starts_with(kOwn) ? kOwn.size() : 1));
}

// The metrics of one subject that have the same labels.
struct SubjectTable {
  std::set<std::string> metrics;
  std::map<std::vector<std::string>, std::map<std::string, double>> rows;  // By label values.
};

void PrintTable(const std::string& subject, const std::vector<std::string>& labels,
                const SubjectTable& table, Printer& printer) {
  const auto leading = std::ssize(labels) - (labels.back() == kQueryLabel ? 1 : 0);
  std::vector<RemoteColumn> columns;
  columns.reserve(labels.size());
  for (const std::string& label : labels) columns.push_back({label});
  auto place = leading;
  for (std::string_view name : table.metrics) {
    name.remove_prefix(std::min(subject.size() + 1, name.size()));
    if (name.ends_with("_total")) name.remove_suffix(6);
    columns.insert(columns.begin() + place++,
                   {std::string(name.empty() ? "value" : name), kFloat8Oid});
  }
  printer.OnColumns(columns);
  for (const auto& [label_values, figures] : table.rows) {
    TextRow row(label_values.begin(), label_values.end());
    place = leading;
    for (const std::string& name : table.metrics) {
      const auto found = figures.find(name);
      row.insert(row.begin() + place++, found != figures.end() ? Figure(found->second) : Cell());
    }
    printer.OnRow(std::move(row));
  }
  printer.OnComplete("SELECT");
}

}  // namespace

void PrintMetrics(const std::vector<RemoteMetric>& metrics, OutputFormat format,
                  std::ostream& out) {
  Printer printer(format, out, out);
  if (format != OutputFormat::kTable) return PrintSamples(metrics, printer);
  std::vector<const RemoteMetric*> unlabelled;
  std::map<std::pair<std::string, std::vector<std::string>>, SubjectTable> tables;
  for (const RemoteMetric& metric : metrics) {
    if (metric.labels.empty()) {
      unlabelled.push_back(&metric);
      continue;
    }
    const std::vector<std::string> names = OrderedLabelNames(metric);
    std::vector<std::string> values;
    values.reserve(names.size());
    for (const std::string& name : names) values.push_back(metric.labels.at(name));
    SubjectTable& table = tables[{SubjectOf(metric.name), names}];
    table.metrics.insert(metric.name);
    table.rows[std::move(values)][metric.name] = metric.value;
  }
  const char* gap = "";
  if (!unlabelled.empty() || tables.empty()) {
    printer.OnColumns({{"metric"}, {"value", kFloat8Oid}});
    for (const RemoteMetric* metric : unlabelled)
      printer.OnRow({metric->name, Figure(metric->value)});
    printer.OnComplete("SELECT");
    gap = "\n";
  }
  for (const auto& [key, table] : tables) {
    out << std::exchange(gap, "\n") << Printable(key.first) << '\n';
    PrintTable(key.first, key.second, table, printer);
  }
}

Status PrintStats(Remote& remote, const std::string& prefix, OutputFormat format,
                  std::ostream& out) {
  ASSIGN_OR_RETURN(const std::vector<RemoteMetric> metrics, remote.Metrics(prefix));
  PrintMetrics(metrics, format, out);
  return OkStatus();
}

}  // namespace tenon::shell
