// SET, RESET, SHOW and DISCARD.
#include "core/catalog/catalog_view.h"
#include "core/catalog/sequence_store.h"
#include "core/commands/ddl.h"
#include "core/engine/acting_role.h"
#include "core/engine/statements.h"
#include "core/sql/parse/keywords.h"

namespace tenon {
namespace {

StatusOr<std::string> JoinValues(const Settings& settings, const ast::Set& set) {
  const SettingDefinition* definition = settings.registry().Find(set.name);
  const uint8_t flags = definition != nullptr ? definition->flags : 0;
  if (set.values.size() > 1 && (flags & (kSettingList | kSettingQuotedList)) == 0) {
    return SqlError(sqlstate::kInvalidParameterValue, "SET ", set.name, " takes only one argument");
  }
  std::string joined;
  for (const ast::Option& item : set.values) {
    if (&item != &set.values.front()) joined += ", ";
    const bool quotes =
        (flags & kSettingQuotedList) != 0 && item.form != ast::Option::Form::kNumber;
    joined += quotes ? QuoteName(item.value) : item.value;
  }
  return joined;
}

}  // namespace

StatusOr<Outcome> RunSet(SessionState& session, const ast::Set& set) {
  using Form = ast::Set::Form;
  Settings& settings = session.context.settings();
  if (set.local) session.block.WarnOutsideBlock("SET LOCAL");
  std::optional<std::string> value;
  if (set.form == Form::kValue) {
    ASSIGN_OR_RETURN(value, JoinValues(settings, set));
  } else if (set.form == Form::kFromCurrent) {
    ASSIGN_OR_RETURN(value, settings.Show(set.name));
  }
  if (set.form == Form::kResetAll) {
    settings.ResetAll();
  } else {
    const auto lifetime =
        set.local ? Settings::Lifetime::kTransaction : Settings::Lifetime::kSession;
    RETURN_IF_ERROR(settings.Set(set.name, value, lifetime));
    if (set.name == "session_authorization")
      RETURN_IF_ERROR(settings.Set("role", "none", lifetime));
  }
  return Outcome{set.form >= Form::kReset ? "RESET" : "SET"};
}

ResultShape ShowShape(SessionContext& session, const ast::Show& show) {
  if (show.name == "all")
    return TextShape(std::vector<std::string>{"name", "setting", "description"});
  const SettingDefinition* definition = session.settings().registry().Find(show.name);
  return TextShape({definition != nullptr ? &definition->name : &show.name, 1});
}

Status RunShow(SessionContext& session, const ast::Show& show, RowSink& sink) {
  std::vector<std::string> cells;
  if (show.name == "all") {
    for (const SettingRow& row : session.settings().List()) {
      cells.insert(cells.end(), {row.definition->name, row.shown, row.definition->description});
    }
  } else {
    ASSIGN_OR_RETURN(cells.emplace_back(), session.settings().Show(show.name));
  }
  return SendTextRows(session, ShowShape(session, show), cells, sink);
}

StatusOr<Outcome> RunDiscard(SessionState& session, ast::Discard::Form form) {
  using Form = ast::Discard::Form;
  SessionContext& context = session.context;
  const bool all = form == Form::kAll;
  if (all) {
    RETURN_IF_ERROR(session.block.RequireOwnTransaction("DISCARD ALL"));
    session.portals.CloseAll();
    session.prepared.clear();
    context.settings().ResetAll();
    RETURN_IF_ERROR(context.settings().Set("session_authorization", std::nullopt));
    context.login_role = AuthenticatedRole::Of(context).oid;
    RETURN_IF_ERROR(context.settings().Set("role", std::nullopt));
    context.transaction().UnlockSessionAdvisory();
  }
  if (form == Form::kPlans) {
    session.cache.Clear();
    for (const auto& [name, prepared] : session.prepared) prepared->runners.clear();
  }
  if (all || form == Form::kSequences) context.catalog().sequences().Discard();
  if ((all || form == Form::kTemporary) && context.catalog().temp_schema() != kNoOid) {
    context.transaction().BeginStatement();
    RETURN_IF_ERROR(DropTemporaryObjects(context, /*schema_too=*/false));
  }
  constexpr const char* kTags[] = {"DISCARD ALL", "DISCARD PLANS", "DISCARD SEQUENCES",
                                   "DISCARD TEMP", "UNLISTEN"};
  return Outcome{kTags[static_cast<int>(form)]};
}

}  // namespace tenon
