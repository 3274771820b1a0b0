// The kit's table, `kit (id, v, touches)`, and the statements that change it.
#ifndef TENON_SERVICES_INDEX_KIT_WORKLOAD_H_
#define TENON_SERVICES_INDEX_KIT_WORKLOAD_H_

#include <atomic>
#include <cstdint>
#include <random>
#include <string>

#include "services/index_kit/description.h"

namespace tenon::kit {

inline constexpr int kWriters = 3;
// For all writers to insert about as many rows as the table starts with.
inline constexpr int kTransactionsPerWriter = 30;

// Thread-safe, given a generator for each thread.
class Workload {
 public:
  explicit Workload(const IndexDescription& description) : description_(description) {}

  // Makes the table, with rows.
  std::string Create();
  // Inserts, updates and deletes, and sometimes a rollback. No two writers touch the same row.
  std::string Transaction(int writer, std::mt19937_64& random);
  // Empties long stretches of the index, for vacuum to find pages to free.
  std::string DeleteMost(std::mt19937_64& random) const;
  // A query for up to `count` values as SQL literals, most of them in the table, one frequent.
  std::string Probes(int count, std::mt19937_64& random) const;

 private:
  std::string Insert(int64_t count, int64_t salt);
  std::string ValueOf(const std::string& number) const;
  // An expression for a value that depends on `id` and `salt` alone.
  std::string ValueOfId(int64_t salt) const;

  const IndexDescription& description_;
  std::atomic<int64_t> next_id_ = 0;
};

}  // namespace tenon::kit

#endif  // TENON_SERVICES_INDEX_KIT_WORKLOAD_H_
