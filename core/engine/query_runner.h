#ifndef TENON_CORE_ENGINE_QUERY_RUNNER_H_
#define TENON_CORE_ENGINE_QUERY_RUNNER_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/engine/plan_cache.h"
#include "core/engine/result_output.h"
#include "core/engine/session.h"
#include "core/exec/execution.h"

namespace tenon {

// Reads clients' values of one type.
class ArgumentReader {
 public:
  explicit ArgumentReader(TypeRef type) : type_(type) {}

  // An argument in kStored is taken as it is.
  Status Read(SessionContext& session, const Argument& argument, Constant& value);

 private:
  TypeRef type_;
  std::optional<VectorCall> calls_[2];  // By format.
};

// One session's means of running a compiled query, again and again without allocating.
class QueryRunner {
 public:
  static StatusOr<std::shared_ptr<QueryRunner>> Create(SessionContext& session,
                                                       std::shared_ptr<const CompiledQuery> query);

  QueryRunner(SessionContext& session, std::shared_ptr<const CompiledQuery> query,
              std::unique_ptr<Execution> execution);

  const CompiledQuery& query() const { return *query_; }
  // That of the catalog when its operators were built. They may run under no other.
  uint64_t catalog_version() const { return catalog_version_; }
  Execution& execution() { return *execution_; }
  ResultEncoder& encoder() { return encoder_; }

  Status SetParameter(uint32_t index, const Argument& argument) {
    return readers_[index].Read(session_, argument, execution_->parameter(index));
  }
  std::vector<Value> ParameterValues();

  // Starts a statement of the transaction, and the operators under its snapshot.
  Status Start();
  // Start, then every row. Returns the row count of the command tag.
  StatusOr<uint64_t> Run(RowSink& sink);

 private:
  StatusOr<uint64_t> RunToEnd(RowSink& sink);

  SessionContext& session_;
  const std::shared_ptr<const CompiledQuery> query_;
  const std::unique_ptr<Execution> execution_;
  std::vector<ArgumentReader> readers_;
  ResultEncoder encoder_;
  uint64_t catalog_version_ = 0;
  bool is_blind_ = false;
};

// 25006 in a read-only transaction, unless `command` is empty.
Status CheckMayWrite(SessionContext& session, std::string_view command);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_QUERY_RUNNER_H_
