#ifndef TENON_SERVICES_PROMETHEUS_EXPOSITION_H_
#define TENON_SERVICES_PROMETHEUS_EXPOSITION_H_

#include <string>

#include "core/base/metrics.h"

namespace tenon::prometheus {

inline constexpr char kContentType[] = "text/plain; version=0.0.4; charset=utf-8";

// The samples in Prometheus's text format.
std::string Exposition(const MetricSamples& samples);

}  // namespace tenon::prometheus

#endif  // TENON_SERVICES_PROMETHEUS_EXPOSITION_H_
