#include "core/engine/plan_cache.h"

#include <algorithm>

namespace tenon {
namespace {

// A plan takes some hundred times the memory of its text.
constexpr size_t kKeyBytesPerPlan = 512;

}  // namespace

PlanCache::Variants PlanCache::Find(std::string_view key, const PlanContext& context) {
  const absl::MutexLock lock(&mutex_);
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return {};
  entries_.splice(entries_.begin(), entries_, found->second);
  Variants matching;
  for (const auto& variant : found->second->variants) {
    if (variant->context == context) matching.push_back(variant);
  }
  return matching;
}

void PlanCache::Add(std::string_view key, std::shared_ptr<const CompiledQuery> query,
                    const Variants& outdated) {
  const absl::MutexLock lock(&mutex_);
  auto found = by_key_.find(key);
  if (found == by_key_.end()) {
    entries_.push_front({std::string(key)});
    found = by_key_.emplace(entries_.front().key, entries_.begin()).first;
  }
  Variants& variants = found->second->variants;
  statistics_.plans -= variants.size();
  key_bytes_ -= variants.size() * key.size();
  std::erase_if(variants, [&](const auto& variant) {
    return std::find(outdated.begin(), outdated.end(), variant) != outdated.end();
  });
  if (variants.size() == kMaxVariants) variants.erase(variants.begin());
  variants.push_back(std::move(query));
  statistics_.plans += variants.size();
  key_bytes_ += variants.size() * key.size();
  ++statistics_.additions;
  while (statistics_.plans > max_plans_ || key_bytes_ > max_plans_ * kKeyBytesPerPlan)
    EvictOldest();
}

void PlanCache::EvictOldest() {
  const Entry& oldest = entries_.back();
  statistics_.plans -= oldest.variants.size();
  key_bytes_ -= oldest.variants.size() * oldest.key.size();
  by_key_.erase(oldest.key);
  entries_.pop_back();
}

PlanCache::Statistics PlanCache::statistics() const {
  const absl::MutexLock lock(&mutex_);
  return statistics_;
}

}  // namespace tenon
