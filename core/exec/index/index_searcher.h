#ifndef TENON_CORE_EXEC_INDEX_INDEX_SEARCHER_H_
#define TENON_CORE_EXEC_INDEX_INDEX_SEARCHER_H_

#include <memory>
#include <vector>

#include "core/exec/operator.h"
#include "core/index/index_scan.h"
#include "core/index/open_index.h"
#include "core/plan/physical.h"

namespace tenon {

// Evaluates the arguments of a plan's IndexSearch and starts a scan with them.
class IndexSearcher {
 public:
  struct Options {
    ScanKind kind = ScanKind::kPlain;
    const Heap* heap = nullptr;
    bool wants_keys = false;
    bool backward = false;
    const IndexCondition* distance = nullptr;
  };

  // `search` and the distance must outlive it.
  static StatusOr<std::unique_ptr<IndexSearcher>> Open(OperatorBuilder& builder,
                                                       const IndexSearch& search,
                                                       const Options& options);

  Status Start();

  OpenIndex& index() const { return *index_; }
  IndexScan& scan() const { return *scan_; }

 private:
  struct Argument {
    const Vector* parameter = nullptr;  // If null, it is an output of the program.
    size_t output = 0;
    TypeRef type;  // Of an array, its elements'.
    KeyEncoder* encoder = nullptr;
  };
  struct Encoder {
    int key;
    Oid type;
    KeyEncoder encoder;
  };

  IndexSearcher(const IndexSearch& search, const Options& options)
      : search_(search), options_(options) {}

  Status AddArguments(OperatorBuilder& builder, const IndexCondition& condition,
                      ExprList& computed);
  StatusOr<KeyEncoder*> EncoderFor(int key, TypeRef type);
  const Vector& ValueOf(const Argument& argument) const {
    return argument.parameter != nullptr ? *argument.parameter : *values_.columns[argument.output];
  }
  Status AddCondition(const IndexCondition& condition, const Argument* arguments);
  Status AddElements(const Argument& array);
  void StartWithScanKeys();

  const IndexSearch& search_;
  const Options options_;
  std::unique_ptr<OpenIndex> index_;
  std::unique_ptr<IndexScan> scan_;
  bool is_constant_ = true;  // All arguments are constants, so the scan's ranges are made once.
  bool has_ranges_ = false;
  std::vector<Argument> arguments_;  // Of all conditions, then the distance.
  std::vector<std::unique_ptr<Encoder>> encoders_;
  std::unique_ptr<Program> program_;
  Batch values_;
  std::vector<tenon_scan_key> scan_keys_;
  std::vector<std::string> scan_arguments_;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_INDEX_INDEX_SEARCHER_H_
