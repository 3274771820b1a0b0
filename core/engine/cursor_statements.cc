// DECLARE, FETCH, MOVE and CLOSE.
#include <utility>

#include "core/engine/statements.h"
#include "core/sql/parse/ast_query.h"

namespace tenon {
namespace {

StatusOr<Portal*> FindCursor(SessionState& session, const std::string& name) {
  if (Portal* portal = session.portals.Find(name)) return portal;
  return SqlError(sqlstate::kInvalidCursorName, "cursor ", Quoted(name), " does not exist");
}

Status CheckCursorQuery(const ast::DeclareCursor& declare, const CompiledQuery& query) {
  if (query.has_side_effects) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "DECLARE CURSOR must not contain data-modifying statements in WITH");
  }
  if (!query.locks_rows) return OkStatus();
  if (declare.with_hold || declare.scroll == true) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    declare.with_hold ? "DECLARE CURSOR WITH HOLD" : "DECLARE SCROLL CURSOR",
                    " ... FOR UPDATE is not supported");
  }
  if (!declare.insensitive) return OkStatus();
  return SqlError(sqlstate::kInvalidCursorDefinition,
                  "DECLARE INSENSITIVE CURSOR ... FOR UPDATE is not valid");
}

}  // namespace

Status RunDeclareCursor(SessionState& session, const StatementCall& call) {
  const auto& declare = call.statement.As<ast::DeclareCursor>();
  ASSIGN_OR_RETURN(std::shared_ptr<QueryRunner> runner, ReadyQuery(session, call, *declare.query));
  RETURN_IF_ERROR(CheckCursorQuery(declare, runner->query()));
  if (!declare.with_hold) RETURN_IF_ERROR(session.block.RequireBlock("DECLARE CURSOR"));
  ASSIGN_OR_RETURN(Portal * portal,
                   session.portals.Open(declare.name, session.block.last_savepoint()));
  const bool scrolls = declare.scroll.value_or(!runner->query().locks_rows);
  ASSIGN_OR_RETURN(portal->cursor, Cursor::Open(session.context, std::move(runner), scrolls));
  portal->outcome = {"SELECT", 0};
  portal->declaration = call.script->sql.substr(declare.offset, declare.length);
  portal->binary = declare.binary;
  if (declare.binary)
    portal->formats.assign(portal->cursor->shape().fields.size(), Format::kBinary);
  portal->with_hold = declare.with_hold;
  portal->state = Portal::State::kReady;
  return OkStatus();
}

StatusOr<Outcome> RunFetch(SessionState& session, const ast::Fetch& fetch, RowSink& sink) {
  ASSIGN_OR_RETURN(Portal * portal, FindCursor(session, fetch.cursor));
  if (portal->state != Portal::State::kReady || portal->cursor == nullptr) {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState, "portal ", Quoted(fetch.cursor),
                    " cannot be run");
  }
  if (portal->binary) sink.PreferBinary();
  portal->state = Portal::State::kFailed;
  ASSIGN_OR_RETURN(const uint64_t rows, portal->cursor->Fetch(fetch.direction, fetch.count,
                                                              fetch.is_move ? nullptr : &sink));
  portal->state = Portal::State::kReady;
  return Outcome{fetch.is_move ? "MOVE" : "FETCH", rows};
}

StatusOr<Outcome> RunCloseCursor(SessionState& session, const ast::CloseCursor& close) {
  if (close.name.empty()) {
    session.portals.CloseAll();
    return Outcome{"CLOSE CURSOR ALL"};
  }
  RETURN_IF_ERROR(FindCursor(session, close.name).status());
  session.portals.Close(close.name);
  return Outcome{"CLOSE CURSOR"};
}

}  // namespace tenon
