// Sieves let an operator have rows that it would throw away dropped sooner: in the scan that reads
// them, before their other columns are decoded.
#ifndef TENON_CORE_EXEC_QUERY_SIEVE_H_
#define TENON_CORE_EXEC_QUERY_SIEVE_H_

#include <cstdint>
#include <functional>
#include <memory>

#include "core/runtime/session_context.h"
#include "core/sql/tree/node.h"

namespace tenon {

// One thread's test of one column. It is only a hint: a scan may skip it.
class Sieve {
 public:
  virtual ~Sieve() = default;
  // Those of `rows` that may be wanted: themselves, or in `storage`, which may be their own.
  virtual StatusOr<Rows> Sift(const Vector& column, Rows rows, uint16_t* storage) = 0;
};

// A column of a TableScanNode. `scan` is null for none.
struct ScanColumn {
  const Node* scan = nullptr;
  ColumnId id = 0;
};

struct SieveRequest {
  ScanColumn column;
  std::function<std::unique_ptr<Sieve>(SessionContext&)> open;
};

enum class SieveReach : uint8_t {
  kPipeline,  // Only the scan whose rows stream into the operator.
  kAnywhere,  // Hash tables and groups too, so the sieve must be the same in every pass.
};

// The scan that `expr`, over the output of `node`, is a plain column of, provided that dropping
// rows there only takes the rows with those values out of that output.
ScanColumn FindScanColumn(const Node& node, const Expr& expr, SieveReach reach);

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_SIEVE_H_
