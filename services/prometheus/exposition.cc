#include "services/prometheus/exposition.h"

#include <charconv>
#include <cmath>
#include <iterator>
#include <string_view>

namespace tenon::prometheus {
namespace {

void AppendEscaped(std::string& out, std::string_view text, bool is_quoted) {
  for (const char c : text) {
    if (c == '\\' || c == '\n' || (c == '"' && is_quoted)) out += '\\';
    out += c == '\n' ? 'n' : c;
  }
}

void AppendNumber(std::string& out, double number) {
  if (!std::isfinite(number)) {
    out += std::isnan(number) ? "NaN" : number > 0 ? "+Inf" : "-Inf";
    return;
  }
  char digits[32];
  out.append(digits, std::to_chars(digits, std::end(digits), number).ptr);
}

}  // namespace

std::string Exposition(const MetricSamples& samples) {
  std::string out;
  const MetricFamily* family = nullptr;
  for (const auto& [key, sample] : samples) {
    if (sample.family.get() != family) {
      family = sample.family.get();
      Append(out, "# HELP ", family->name, ' ');
      AppendEscaped(out, family->help, /*is_quoted=*/false);
      Append(out, "\n# TYPE ", family->name,
             family->kind == MetricKind::kCounter ? " counter\n" : " gauge\n");
    }
    out += family->name;
    char separator = '{';
    for (const auto& [name, value] : sample.labels) {
      Append(out, std::exchange(separator, ','), name, "=\"");
      AppendEscaped(out, value, /*is_quoted=*/true);
      out += '"';
    }
    out += sample.labels.empty() ? " " : "} ";
    AppendNumber(out, sample.value);
    out += '\n';
  }
  return out;
}

}  // namespace tenon::prometheus
