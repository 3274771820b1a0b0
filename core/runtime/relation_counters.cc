#include "core/runtime/relation_counters.h"

namespace tenon {

RelationCounters& RelationCounters::operator+=(const RelationCounters& other) {
  scans += other.scans;
  rows_read += other.rows_read;
  rows_fetched += other.rows_fetched;
  pages_visited += other.pages_visited;
  rows_inserted += other.rows_inserted;
  rows_updated += other.rows_updated;
  rows_updated_in_page += other.rows_updated_in_page;
  rows_deleted += other.rows_deleted;
  return *this;
}

std::shared_ptr<SessionCounters::Entry> SessionCounters::For(Oid relation) {
  std::shared_ptr<Entry>& entry = entries_[relation];
  if (entry == nullptr) entry = std::make_shared<Entry>(*this, relation);
  return entry;
}

void SessionCounters::MarkTouched(Entry& entry) {
  entry.touched_ = true;
  touched_.push_back(&entry);
}

void SessionCounters::Drain(absl::FunctionRef<void(Oid, const RelationCounters&)> take) {
  for (Entry* entry : touched_) {
    take(entry->relation_, entry->counters_);
    entry->counters_ = {};
    entry->touched_ = false;
    const auto kept = entries_.find(entry->relation_);
    if (kept->second.use_count() == 1) entries_.erase(kept);
  }
  touched_.clear();
}

}  // namespace tenon
