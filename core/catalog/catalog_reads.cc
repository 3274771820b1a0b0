#include "core/catalog/catalog_reads.h"

#include <algorithm>

#include "core/catalog/catalog_state.h"

// Objects are immutable and the answers keep them alive, so equal addresses mean equal objects.
namespace tenon {

template <typename Answers, typename Question, typename Answer>
void CatalogReads::Note(Answers& answers, const Question& question, const Answer& answer) {
  const auto [known, is_new] = answers.try_emplace(question, answer);
  if (!is_new && known->second != answer) contradictory_ = true;
  confirmed_version_ = 0;
}

void CatalogReads::NoteObject(Oid oid, const Ref<CatalogObject>& object) {
  const absl::MutexLock lock(&mutex_);
  Note(objects_, oid, object);
}

void CatalogReads::NoteName(const std::string& name_key, const Ref<CatalogObject>& object) {
  const absl::MutexLock lock(&mutex_);
  Note(names_, name_key, object);
}

void CatalogReads::NoteLinked(Oid oid, Link link, const std::vector<Ref<CatalogObject>>& objects) {
  const absl::MutexLock lock(&mutex_);
  Note(linked_, Group(oid, link), objects);
}

void CatalogReads::NoteHasLinked(Oid oid, Link link, bool has_any) {
  const absl::MutexLock lock(&mutex_);
  Note(has_linked_, Group(oid, link), has_any);
}

void CatalogReads::NotePartitions(Oid table, const Ref<PartitionMap>& partitions) {
  const absl::MutexLock lock(&mutex_);
  Note(partitions_, table, partitions);
}

void CatalogReads::NoteEverything(uint64_t catalog_version) {
  const absl::MutexLock lock(&mutex_);
  if (only_version_.value_or(catalog_version) != catalog_version) contradictory_ = true;
  only_version_ = catalog_version;
  confirmed_version_ = 0;
}

bool CatalogReads::HoldIn(const CatalogState& state, uint64_t catalog_version) const {
  if (confirmed_version_.load(std::memory_order_relaxed) == catalog_version) return true;
  if (!Compare(state, catalog_version)) return false;
  confirmed_version_.store(catalog_version, std::memory_order_relaxed);
  return true;
}

bool CatalogReads::Compare(const CatalogState& state, uint64_t catalog_version) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto same = [](const auto& answers, const auto& ask) {
    return std::all_of(answers.begin(), answers.end(),
                       [&](const auto& known) { return ask(known.first) == known.second; });
  };
  return !contradictory_ && only_version_.value_or(catalog_version) == catalog_version &&
         same(objects_, [&](Oid oid) { return state.Find(oid); }) &&
         same(names_, [&](const std::string& key) { return state.FindByName(key); }) &&
         same(partitions_, [&](Oid table) { return state.Partitions(table); }) &&
         same(has_linked_,
              [&](Group group) { return !state.Linked(group.first, group.second, 1).empty(); }) &&
         same(linked_,
              [&](Group group) { return state.Linked(group.first, group.second, SIZE_MAX); });
}

}  // namespace tenon
