#include "core/engine/server_metrics.h"

#include "core/engine/engine.h"

namespace tenon {

Status AddServerMetrics(Engine& engine, MetricSelection& selection) {
  struct Figure {
    std::string_view name;
    std::string_view help;
    uint64_t value;
  };
  const StorageStatistics storage = engine.store().storage().statistics();
  const PlanCache::Statistics plans = engine.plan_cache().statistics();
  const Figure figures[] = {
      {"sessions", "Sessions that are open.", engine.sessions().size()},
      {"deadlocks_total", "Deadlocks that were broken.",
       engine.store().transactions().deadlock_count()},
      {"buffer_pool_pages", "Pages that the buffer pool can hold.", storage.pool_pages},
      {"buffer_pool_cached_pages", "Pages in the buffer pool.", storage.cached_pages},
      {"buffer_pool_dirty_pages", "Cached pages that are not yet written.", storage.dirty_pages},
      {"buffer_pool_reads_total", "Pages read from disk.", storage.page_reads},
      {"buffer_pool_writes_total", "Pages written to disk.", storage.page_writes},
      {"buffer_pool_evictions_total", "Pages that made room for others.", storage.evictions},
      {"wal_records_total", "Records appended to the log.", storage.wal_records},
      {"wal_page_images_total", "Whole pages appended to the log.", storage.wal_page_images},
      {"wal_bytes_total", "Bytes appended to the log.", storage.wal_bytes},
      {"wal_syncs_total", "Times that the log was made durable.", storage.wal_syncs},
      {"checkpoints_total", "Checkpoints that have ended.", storage.checkpoints},
      {"plan_cache_plans", "Plans that sessions share.", plans.plans},
      {"plan_cache_additions_total", "Plans made and shared.", plans.additions},
  };
  for (const auto& [name, help, value] : figures) {
    const MetricKind kind = name.ends_with("_total") ? MetricKind::kCounter : MetricKind::kGauge;
    RETURN_IF_ERROR(selection.Add(Cat("tenon_", name), help, kind, {}, static_cast<double>(value)));
  }
  return OkStatus();
}

}  // namespace tenon
