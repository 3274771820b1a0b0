// Numbers that the core and plugins report, and the choice of one page of them.
#ifndef TENON_CORE_BASE_METRICS_H_
#define TENON_CORE_BASE_METRICS_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/status.h"

namespace tenon {

enum class MetricKind : uint8_t { kGauge, kCounter };

// What the samples of one name have in common.
struct MetricFamily {
  std::string name;
  std::string help;
  MetricKind kind = MetricKind::kGauge;
};

using MetricLabels = std::vector<std::pair<std::string, std::string>>;

struct MetricSample {
  std::shared_ptr<const MetricFamily> family;
  MetricLabels labels;
  double value = 0;
};

// By a key that orders them by name, then by labels.
using MetricSamples = std::map<std::string, MetricSample>;

struct MetricFilter {
  std::string name_prefix;
  MetricLabels labels;  // A sample must have each of these.
  std::string after_key;
  size_t limit = SIZE_MAX;  // Only the samples with the lowest keys are kept.
};

// Keeps the samples that a filter asks for, so that its memory is that of the answer.
class MetricSelection {
 public:
  using Label = std::pair<std::string_view, std::string_view>;

  static constexpr size_t kMaxLabels = 16;
  static constexpr size_t kMaxNameBytes = 128;
  static constexpr size_t kMaxValueBytes = 1024;

  explicit MetricSelection(MetricFilter filter) : filter_(std::move(filter)) {}

  // False if no sample of this name would be kept.
  bool Wants(std::string_view name) const;

  // A label's value is cut to kMaxValueBytes, and what is not UTF-8 in it is replaced. The first
  // sample of a name gives its kind and help, and the first of a key its value. Fails with 22023
  // for names that Prometheus would refuse, or too many labels.
  Status Add(std::string_view name, std::string_view help, MetricKind kind,
             std::span<const Label> labels, double value);

  MetricSamples Take() { return std::move(samples_); }

 private:
  MetricFilter filter_;
  std::map<std::string, std::shared_ptr<const MetricFamily>, std::less<>> families_;
  MetricSamples samples_;
  std::string key_;  // Reused from call to call.
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_METRICS_H_
