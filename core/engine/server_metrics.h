#ifndef TENON_CORE_ENGINE_SERVER_METRICS_H_
#define TENON_CORE_ENGINE_SERVER_METRICS_H_

#include "core/base/metrics.h"

namespace tenon {

class Engine;

// The metrics that need no plugin.
Status AddServerMetrics(Engine& engine, MetricSelection& selection);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_SERVER_METRICS_H_
