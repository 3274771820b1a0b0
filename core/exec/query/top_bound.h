// What a top-N sort tells the scan beneath it.
#ifndef TENON_CORE_EXEC_QUERY_TOP_BOUND_H_
#define TENON_CORE_EXEC_QUERY_TOP_BOUND_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "core/exec/query/sieve.h"
#include "core/sql/tree/relation.h"

namespace tenon {

// The first sort key of the best row that is known not to be among the top. No row whose first key
// sorts after that is wanted. Thread-safe.
class TopBound {
 public:
  explicit TopBound(SortKey key) : key_(std::move(key)) {}

  void Clear();
  // For a row that lost: all its keys' bytes, and the column of its first key.
  void Offer(std::string_view keys, const Vector& first_key, uint32_t row);

  // It lets all rows through if the key's type has no operator that agrees with its order.
  std::unique_ptr<Sieve> OpenSieve(SessionContext& session);

 private:
  class Test;

  const SortKey key_;
  std::mutex mutex_;
  std::atomic<uint64_t> version_ = 0;  // Rises with each change.
  std::string keys_;
  Value value_;  // NULL for no bound.
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_TOP_BOUND_H_
