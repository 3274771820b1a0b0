// What one session remembers of the statements that it has run.
#ifndef TENON_CORE_ENGINE_STATEMENT_CACHE_H_
#define TENON_CORE_ENGINE_STATEMENT_CACHE_H_

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/engine/compile_query.h"
#include "core/engine/query_runner.h"
#include "core/engine/statement_digest.h"
#include "core/sql/parse/parser.h"

namespace tenon {

// A text and its syntax trees.
struct Script {
  std::string sql;
  ParsedSql parsed;
};

struct PreparedStatement {
  // In the session's cache and in the shared one. Empty if it is not for that cache.
  std::string key;
  std::string plan_key;
  // Both are null for statements that differ in their literals. An empty text has only a script.
  std::shared_ptr<const Script> script;
  const ast::Statement* statement = nullptr;
  QuerySignature signature;
  PlanContext described_in;
  uint64_t described_at = 0;  // The catalog's version.
  StatementDigest digest;     // Made when an observer first wants it.

  // One that anybody else holds too is in use.
  std::vector<std::shared_ptr<QueryRunner>> runners;
  uint64_t last_use = 0;
};

// Checks the size and encoding of `sql`, parses it, and sends the parser's notices.
StatusOr<std::shared_ptr<const Script>> ParseScript(SessionContext& session, std::string_view sql);

// The runners that it returns have their tables locked and their parameters set, in the
// session's transaction. They last for as long as the caller holds them.
class StatementCache {
 public:
  StatementCache(SessionContext& session, PlanCache& shared) : session_(session), shared_(shared) {}

  // For a text that is one query without $n. Null, having done nothing, for any other text.
  // `begin` is called before anything that needs a transaction.
  StatusOr<std::shared_ptr<QueryRunner>> ReadyText(std::string_view sql,
                                                   const std::function<Status()>& begin);

  // Where the digest of the text that ReadyText last made ready is kept.
  StatementDigest& digest_of_text() { return last_text_->digest; }

  StatusOr<std::shared_ptr<QueryRunner>> Ready(PreparedStatement& prepared,
                                               std::span<const Argument> arguments);

  // Plans anew, and remembers nothing.
  StatusOr<std::shared_ptr<QueryRunner>> ReadyOnce(const QuerySource& source,
                                                   std::span<const Argument> arguments);

  // Prepared statements, by a key of their text and declared types. Null if there is none.
  std::shared_ptr<PreparedStatement> Find(std::string_view key);
  void Remember(std::shared_ptr<PreparedStatement> prepared);

  void Clear() {
    statements_.clear();
    last_text_.reset();
  }

 private:
  enum class Fit : uint8_t { kGood, kCorrect, kWrong };

  StatusOr<std::shared_ptr<QueryRunner>> FindRunner(PreparedStatement& prepared,
                                                    std::span<const Token> literals,
                                                    std::span<const Argument> arguments);
  bool MayServe(const CompiledQuery& query, const PlanContext& context,
                std::span<const Token> literals) const;
  StatusOr<Fit> Try(QueryRunner& runner, std::span<const Token> literals,
                    std::span<const Argument> arguments);
  StatusOr<std::shared_ptr<QueryRunner>> Compile(const QuerySource& source,
                                                 std::span<const Argument> arguments,
                                                 PreparedStatement* keeper);
  StatusOr<std::shared_ptr<QueryRunner>> Adopt(PreparedStatement& prepared,
                                               std::shared_ptr<const CompiledQuery> query);
  void DropStaleRunners();

  SessionContext& session_;
  PlanCache& shared_;
  absl::flat_hash_map<std::string_view, std::shared_ptr<PreparedStatement>,
                      std::hash<std::string_view>>
      statements_;
  std::shared_ptr<PreparedStatement> last_text_;
  uint64_t uses_ = 0;
  uint64_t catalog_version_ = 0;

  // Reused from statement to statement.
  std::string key_;
  std::vector<Token> literals_;
  std::string literal_text_;
};

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_STATEMENT_CACHE_H_
