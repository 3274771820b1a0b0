#ifndef TENON_CORE_CATALOG_CATALOG_READS_H_
#define TENON_CORE_CATALOG_CATALOG_READS_H_

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "core/catalog/dependency.h"
#include "core/catalog/object.h"

namespace tenon {

class CatalogState;
class PartitionMap;

// The look-ups that a piece of work made in the catalog, with their answers, misses too: all that
// its result depends on. CatalogView::Recorder fills it. Thread-safe.
class CatalogReads {
 public:
  void NoteObject(Oid oid, const Ref<CatalogObject>& object);
  void NoteName(const std::string& name_key, const Ref<CatalogObject>& object);
  void NoteLinked(Oid oid, Link link, const std::vector<Ref<CatalogObject>>& objects);
  void NoteHasLinked(Oid oid, Link link, bool has_any);
  void NotePartitions(Oid table, const Ref<PartitionMap>& partitions);
  // For a look-up that is not worth tracing: any change of the catalog may change its answer.
  void NoteEverything(uint64_t catalog_version);

  // True if `state` gives each answer again. Asking twice about one version costs one load.
  bool HoldIn(const CatalogState& state, uint64_t catalog_version) const;

 private:
  using Group = std::pair<Oid, Link>;

  template <typename Answers, typename Question, typename Answer>
  void Note(Answers& answers, const Question& question, const Answer& answer)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  bool Compare(const CatalogState& state, uint64_t catalog_version) const;

  mutable std::atomic<uint64_t> confirmed_version_ = 0;
  mutable absl::Mutex mutex_;
  bool contradictory_ ABSL_GUARDED_BY(mutex_) = false;  // One question had two answers.
  std::optional<uint64_t> only_version_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<Oid, Ref<CatalogObject>> objects_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<std::string, Ref<CatalogObject>> names_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<Group, std::vector<Ref<CatalogObject>>> linked_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<Group, bool> has_linked_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<Oid, Ref<PartitionMap>> partitions_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_CATALOG_READS_H_
