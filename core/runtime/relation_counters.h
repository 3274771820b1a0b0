// What a session has done to each table and index since somebody last collected the figures.
#ifndef TENON_CORE_RUNTIME_RELATION_COUNTERS_H_
#define TENON_CORE_RUNTIME_RELATION_COUNTERS_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "tenon/vector.h"

namespace tenon {

struct RelationCounters {
  uint64_t scans = 0;         // Sequential scans of a table; scans or probes of an index.
  uint64_t rows_read = 0;     // Rows that those scans, or entries that the index, returned.
  uint64_t rows_fetched = 0;  // Of an index: heap rows fetched through it.
  uint64_t pages_visited = 0;
  uint64_t rows_inserted = 0;
  uint64_t rows_updated = 0;
  uint64_t rows_updated_in_page = 0;  // Those of rows_updated that needed no index entry.
  uint64_t rows_deleted = 0;

  RelationCounters& operator+=(const RelationCounters& other);
};

// Used by the session's owner alone.
class SessionCounters {
 public:
  // One relation's counters. Keep it while an operator lives: counting then needs no look-up.
  class Entry {
   public:
    Entry(SessionCounters& owner, Oid relation) : owner_(owner), relation_(relation) {}
    RelationCounters& Touch() {
      if (!touched_) [[unlikely]]
        owner_.MarkTouched(*this);
      return counters_;
    }

   private:
    friend class SessionCounters;
    SessionCounters& owner_;
    Oid relation_;
    bool touched_ = false;
    RelationCounters counters_;
  };

  std::shared_ptr<Entry> For(Oid relation);

  bool has_pending() const { return !touched_.empty(); }
  size_t pending_count() const { return touched_.size(); }
  // Hands over and zeroes what was touched, at a cost that depends on nothing else.
  void Drain(absl::FunctionRef<void(Oid, const RelationCounters&)> take);

 private:
  void MarkTouched(Entry& entry);

  absl::flat_hash_map<Oid, std::shared_ptr<Entry>> entries_;
  std::vector<Entry*> touched_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_RELATION_COUNTERS_H_
