// Runs each kind of statement, in a transaction that the caller has entered.
#ifndef TENON_CORE_ENGINE_STATEMENTS_H_
#define TENON_CORE_ENGINE_STATEMENTS_H_

#include <memory>
#include <span>
#include <string_view>

#include "core/engine/session_state.h"
#include "core/sql/parse/ast_utility.h"

namespace tenon {

// --- statements.cc ---

StatusOr<Outcome> RunStatement(SessionState& session, const StatementCall& call, RowSink& sink);

// The types of any statement's parameters and result, without running it.
StatusOr<QuerySignature> SignatureOf(SessionState& session, const ast::Statement& statement,
                                     std::span<const TypeRef> parameter_types);

// Readies a query or an EXECUTE that is, or is within, the statement of `call`.
StatusOr<std::shared_ptr<QueryRunner>> ReadyQuery(SessionState& session, const StatementCall& call,
                                                  const ast::Statement& query);

Status RequireSuperuser(SessionContext& session, std::string_view action);

// --- prepared_statements.cc ---

// `statement` is within `script`, or null if that is empty.
StatusOr<std::shared_ptr<PreparedStatement>> PrepareStatement(SessionState& session,
                                                              std::shared_ptr<const Script> script,
                                                              const ast::Statement* statement,
                                                              std::span<const Oid> declared_types);
// Sets `key` to a cache key of a text and its parameters' types, or empties it if none is due.
void MakePreparedKey(std::string_view sql, std::span<const Oid> declared_types, std::string& key);
Status NamePrepared(SessionState& session, std::string_view name,
                    std::shared_ptr<PreparedStatement> prepared);
StatusOr<std::shared_ptr<PreparedStatement>> FindPrepared(SessionState& session,
                                                          std::string_view name);

Status RunPrepare(SessionState& session, const StatementCall& call);
StatusOr<std::vector<Value>> EvaluateArguments(SessionState& session, const ast::Execute& execute,
                                               const PreparedStatement& prepared);

// --- cursor_statements.cc ---

Status RunDeclareCursor(SessionState& session, const StatementCall& call);
StatusOr<Outcome> RunFetch(SessionState& session, const ast::Fetch& fetch, RowSink& sink);
StatusOr<Outcome> RunCloseCursor(SessionState& session, const ast::CloseCursor& close);

// --- setting_statements.cc ---

StatusOr<Outcome> RunSet(SessionState& session, const ast::Set& set);
ResultShape ShowShape(SessionContext& session, const ast::Show& show);
Status RunShow(SessionContext& session, const ast::Show& show, RowSink& sink);
StatusOr<Outcome> RunDiscard(SessionState& session, ast::Discard::Form form);

// --- copy_statement.cc ---

StatusOr<uint64_t> RunCopy(SessionState& session, const StatementCall& call);

// --- lock_statement.cc ---

Status RunLock(SessionState& session, const ast::Lock& lock);

// --- ddl_statements.cc ---

// Those that define objects, and VACUUM, ANALYZE, CHECKPOINT, LOCK and SET CONSTRAINTS.
StatusOr<Outcome> RunSchemaStatement(SessionState& session, const StatementCall& call);

}  // namespace tenon

#endif  // TENON_CORE_ENGINE_STATEMENTS_H_
