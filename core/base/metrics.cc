#include "core/base/metrics.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/base/utf8.h"

namespace tenon {
namespace {

bool IsMetricName(std::string_view name) {
  return !name.empty() && name.size() <= MetricSelection::kMaxNameBytes &&
         !absl::ascii_isdigit(name.front()) && !name.starts_with("__") &&
         std::all_of(name.begin(), name.end(),
                     [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

Status CheckNames(std::string_view name, std::span<const MetricSelection::Label> labels) {
  const auto invalid = [&](std::string_view problem) {
    return SqlError(sqlstate::kInvalidParameterValue, "metric ",
                    Quoted(Excerpt(name, MetricSelection::kMaxNameBytes)), " has ", problem);
  };
  if (!IsMetricName(name)) return invalid("an invalid name");
  if (labels.size() > MetricSelection::kMaxLabels) return invalid("too many labels");
  for (size_t i = 0; i < labels.size(); ++i) {
    if (!IsMetricName(labels[i].first)) return invalid("a label with an invalid name");
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (labels[earlier].first == labels[i].first) return invalid("a repeated label");
    }
  }
  return OkStatus();
}

std::string_view NameIn(std::string_view key) { return key.substr(0, key.find('\0')); }

}  // namespace

bool MetricSelection::Wants(std::string_view name) const {
  if (!name.starts_with(filter_.name_prefix) || name < NameIn(filter_.after_key)) return false;
  if (samples_.size() < filter_.limit) return true;
  return !samples_.empty() && name <= NameIn(samples_.rbegin()->first);
}

Status MetricSelection::Add(std::string_view name, std::string_view help, MetricKind kind,
                            std::span<const Label> labels, double value) {
  RETURN_IF_ERROR(CheckNames(name, labels));
  if (!Wants(name)) return OkStatus();
  MetricLabels kept;
  kept.reserve(labels.size());
  for (const auto& [label, text] : labels) kept.emplace_back(label, Excerpt(text, kMaxValueBytes));
  for (const auto& wanted : filter_.labels) {
    if (std::find(kept.begin(), kept.end(), wanted) == kept.end()) return OkStatus();
  }
  key_ = name;
  for (const auto& [label, text] : kept) Append(key_, '\0', label, '\0', text);
  if (key_ <= filter_.after_key) return OkStatus();
  if (samples_.size() == filter_.limit && key_ >= samples_.rbegin()->first) return OkStatus();

  auto family = families_.find(name);
  if (family == families_.end()) {
    MetricFamily added{std::string(name), Excerpt(help, kMaxValueBytes), kind};
    family = families_.emplace(name, std::make_shared<const MetricFamily>(std::move(added))).first;
  }
  samples_.try_emplace(key_, MetricSample{family->second, std::move(kept), value});
  if (samples_.size() > filter_.limit) samples_.erase(std::prev(samples_.end()));
  return OkStatus();
}

}  // namespace tenon
