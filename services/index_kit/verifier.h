// Compares what the index answers with what the table holds.
#ifndef TENON_SERVICES_INDEX_KIT_VERIFIER_H_
#define TENON_SERVICES_INDEX_KIT_VERIFIER_H_

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "services/index_kit/description.h"
#include "services/index_kit/machine.h"
#include "services/index_kit/workload.h"

namespace tenon::kit {

// For one thread at a time. A difference is XX002.
class Verifier {
 public:
  Verifier(const IndexDescription& description, const Workload& workload)
      : description_(description), workload_(workload), random_(description.seed) {}

  // Tries `count` values in each search, by each kind of scan that the method offers for it, all
  // under one snapshot. So others may write meanwhile.
  Status CompareSome(KitSession& session, int count);
  // Besides that, looks up every row, runs the method's own check and judges the recall since the
  // last call. Nobody may write meanwhile.
  Status CompareAll(KitSession& session);

  // What has been compared so far, in words.
  std::string Summary() const;

 private:
  Status CompareMatches(KitSession& session, const std::string& condition);
  Status CompareNearest(KitSession& session, const std::string& distance);
  Status LookUpEveryRow(KitSession& session);
  Status JudgeRecall();

  const IndexDescription& description_;
  const Workload& workload_;
  std::mt19937_64 random_;
  uint64_t searches_ = 0;
  uint64_t rows_matched_ = 0;
  uint64_t nearest_sought_ = 0;
  uint64_t nearest_found_ = 0;
  double lowest_recall_ = 1;
  bool has_check_ = true;
};

}  // namespace tenon::kit

#endif  // TENON_SERVICES_INDEX_KIT_VERIFIER_H_
