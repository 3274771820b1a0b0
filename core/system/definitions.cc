#include "core/system/definitions.h"

#include "core/index/index_registry.h"
#include "core/sql/bind/binder.h"
#include "core/sql/bind/deparse.h"
#include "core/sql/parse/keywords.h"
#include "core/system/object_identifiers.h"
#include "core/system/system_table.h"

namespace tenon {
namespace {

// The position just past the parenthesis that closes the first one, or 0.
size_t EndOfFirstGroup(std::string_view text) {
  int depth = 0;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    if (quote != 0) {
      if (text[i] == quote) quote = 0;
    } else if (text[i] == '\'' || text[i] == '"') {
      quote = text[i];
    } else if (text[i] == '(') {
      ++depth;
    } else if (text[i] == ')' && --depth == 0) {
      return i + 1;
    }
  }
  return 0;
}

bool IsFunctionCall(std::string_view text) {
  const size_t open = text.find_first_of("( ");
  return open != std::string_view::npos && open > 0 && text[open] == '(' &&
         EndOfFirstGroup(text) == text.size();
}

std::string ColumnList(const Relation& relation, const std::vector<int>& columns) {
  std::string list;
  for (const int column : columns)
    Append(list, list.empty() ? "" : ", ", QuoteName(relation.columns[column].name));
  return Cat('(', list, ')');
}

std::string KeyOptions(SessionContext& session, const Index& index, const IndexKey& key) {
  std::string text;
  const OperatorClass* used = session.indexes().FindClass(index.method, key.operator_class);
  if (used != nullptr && used->is_default == 0) Append(text, ' ', QuoteName(key.operator_class));
  if (key.descending) text += " DESC";
  if (key.nulls_first != key.descending) text += key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
  return text;
}

std::string ForeignKeyText(const CatalogView& catalog, const Table& table,
                           const Constraint& constraint) {
  const ForeignKey& key = constraint.references;
  const Ref<Table> target = catalog.Find<Table>(key.table);
  std::string text = Cat("FOREIGN KEY ", ColumnList(table, constraint.columns), " REFERENCES ",
                         RelationName(catalog, *target), ColumnList(*target, key.columns));
  if (key.match_full) text += " MATCH FULL";
  if (key.on_update != ReferentialAction::kNoAction)
    Append(text, " ON UPDATE ", ActionName(key.on_update));
  if (key.on_delete != ReferentialAction::kNoAction)
    Append(text, " ON DELETE ", ActionName(key.on_delete));
  if (!key.delete_set_columns.empty()) Append(text, ' ', ColumnList(table, key.delete_set_columns));
  return text;
}

std::string KeyConstraintText(const CatalogView& catalog, const Table& table,
                              const Constraint& constraint) {
  const Ref<Index> index = catalog.Find<Index>(constraint.index);
  std::string text = constraint.kind == ConstraintKind::kPrimaryKey ? "PRIMARY KEY " : "UNIQUE ";
  Append(text, index->nulls_not_distinct ? "NULLS NOT DISTINCT " : "",
         ColumnList(table, constraint.columns));
  if (!index->included.empty()) Append(text, " INCLUDE ", ColumnList(table, index->included));
  return text;
}

std::string NullText(Call& call) { return ValueOrNull<std::string>(call, std::nullopt); }

std::string GetExpression(Call& call, std::string_view stored, Oid relation, bool pretty) {
  const Ref<Relation> table = FindVisible<Relation>(CatalogOf(call), relation);
  return ExpressionText(SessionOf(call), {.sql = std::string(stored)}, {.table = table.get()},
                        pretty);
}

std::string GetIndexColumn(Call& call, Oid oid, int32_t number, bool pretty) {
  const Ref<Index> index = FindVisible<Index>(CatalogOf(call), oid);
  if (!index) return NullText(call);
  if (number == 0) return IndexDefinition(SessionOf(call), *index, pretty);
  if (number < 0 || number > static_cast<int>(index->columns.size())) return "";
  const Ref<Table> table = CatalogOf(call).Find<Table>(index->table);
  const size_t position = number - 1;
  if (position < index->keys.size())
    return KeyText(SessionOf(call), *table, index->keys[position], pretty);
  return QuoteName(table->columns[index->included[position - index->keys.size()]].name);
}

std::string GetIndex(Call& call, Oid oid) { return GetIndexColumn(call, oid, 0, false); }

std::string GetConstraint(Call& call, Oid oid, bool pretty) {
  if (const Ref<CatalogObject> holder = FindVisible<CatalogObject>(CatalogOf(call), oid)) {
    for (const Constraint& constraint : ConstraintsOf(*holder)) {
      if (constraint.oid == oid)
        return ConstraintDefinition(SessionOf(call), *holder, constraint, pretty);
    }
  }
  return NullText(call);
}

std::string GetView(Call& call, Oid oid) {
  const Ref<SqlView> view = FindVisible<SqlView>(CatalogOf(call), oid);
  if (!view) return NullText(call);
  return Cat(' ', ValueOrAbort(call, ViewDefinition(SessionOf(call), *view)), ';');
}

std::string GetViewByName(Call& call, std::string_view name) {
  const Oid oid = ValueOrAbort(call, ParseRelationName(SessionOf(call), name));
  return call.failed() ? "" : GetView(call, oid);
}

// For the kinds of object of which there are none.
std::string GetNothing(Call& call) { return NullText(call); }

constexpr ScalarRow kFunctions[] = {
    {"pg_get_expr", "(pg_node_tree, oid, pretty bool = 'false') -> text", kStable,
     Kernel<GetExpression>},
    {"pg_get_indexdef", "(oid) -> text", kStable, Kernel<GetIndex>},
    {"pg_get_indexdef", "(oid, int4, bool) -> text", kStable, Kernel<GetIndexColumn>},
    {"pg_get_constraintdef", "(oid, pretty bool = 'false') -> text", kStable,
     Kernel<GetConstraint>},
    {"pg_get_viewdef", "(oid, pretty bool = 'false') -> text", kStable, Kernel<GetView>},
    {"pg_get_viewdef", "(oid, int4) -> text", kStable, Kernel<GetView>},
    {"pg_get_viewdef", "(text, pretty bool = 'false') -> text", kStable, Kernel<GetViewByName>},
    {"pg_get_ruledef", "(oid, pretty bool = 'false') -> text", kStable, Kernel<GetNothing>},
    {"pg_get_triggerdef", "(oid, pretty bool = 'false') -> text", kStable, Kernel<GetNothing>},
    {"pg_get_statisticsobjdef_columns", "(oid) -> text", kStable, Kernel<GetNothing>},
};

}  // namespace

std::string ExpressionText(SessionContext& session, const StoredExpr& stored,
                           const ExprSource& source, bool pretty) {
  const auto name_leaf = [&](const Expr& leaf) -> std::string {
    if (leaf.kind != ExprKind::kColumn) return "";
    return leaf.index < source.table->columns.size()
               ? QuoteName(source.table->columns[leaf.index].name)
               : "tableoid";
  };
  const StatusOr<ExprPtr> bound = BindStoredExpression(session, stored, source);
  if (!bound.ok()) return stored.sql;
  return Deparse(session, *bound, {.name_leaf = name_leaf, .pretty = pretty}).value_or(stored.sql);
}

std::string KeyText(SessionContext& session, const Table& table, const KeyPart& part, bool pretty) {
  if (part.column != kNoColumn) return QuoteName(table.columns[part.column].name);
  const std::string text = ExpressionText(session, part.expression, {.table = &table}, pretty);
  return IsFunctionCall(text) ? text : Cat('(', text, ')');
}

std::string IndexDefinition(SessionContext& session, const Index& index, bool pretty) {
  const Ref<Table> table = session.catalog().Find<Table>(index.table);
  std::string text =
      Cat("CREATE ", index.unique ? "UNIQUE " : "", "INDEX ", QuoteName(index.name), " ON ",
          index.is_partitioned() ? "ONLY " : "", RelationName(session.catalog(), *table, !pretty),
          " USING ", QuoteName(index.method));
  for (const IndexKey& key : index.keys) {
    Append(text, &key == index.keys.data() ? " (" : ", ", KeyText(session, *table, key, pretty),
           KeyOptions(session, index, key));
  }
  text += ')';
  if (!index.included.empty()) Append(text, " INCLUDE ", ColumnList(*table, index.included));
  if (index.nulls_not_distinct) text += " NULLS NOT DISTINCT";
  for (const Option& option : index.options) {
    Append(text, &option == index.options.data() ? " WITH (" : ", ", QuoteName(option.name), '=',
           QuoteString(option.value), &option == &index.options.back() ? ")" : "");
  }
  if (!index.predicate.empty())
    Append(text, " WHERE ",
           ExpressionText(session, index.predicate, {.table = table.get()}, pretty));
  return text;
}

std::string ConstraintDefinition(SessionContext& session, const CatalogObject& holder,
                                 const Constraint& constraint, bool pretty) {
  const auto* table = holder.As<Table>();
  std::string text;
  if (constraint.kind == ConstraintKind::kCheck) {
    ExprSource source{.table = table};
    if (table == nullptr) source.domain_value = holder.As<Domain>()->base;
    text = Cat("CHECK (", ExpressionText(session, constraint.check, source, pretty), ')');
  } else if (constraint.kind == ConstraintKind::kNotNull) {
    text = table != nullptr
               ? Cat("NOT NULL ", QuoteName(table->columns[constraint.columns.front()].name))
               : "NOT NULL";
  } else if (constraint.kind == ConstraintKind::kForeignKey) {
    text = ForeignKeyText(session.catalog(), *table, constraint);
  } else {
    text = KeyConstraintText(session.catalog(), *table, constraint);
  }
  if (constraint.no_inherit) text += " NO INHERIT";
  if (constraint.deferrable) text += " DEFERRABLE";
  if (constraint.initially_deferred) text += " INITIALLY DEFERRED";
  if (!constraint.validated) text += constraint.enforced ? " NOT VALID" : " NOT ENFORCED";
  return text;
}

const std::vector<Constraint>& ConstraintsOf(const CatalogObject& holder) {
  static const auto* const kNone = new std::vector<Constraint>();
  if (const auto* table = holder.As<Table>()) return table->constraints;
  return holder.As<Domain>() ? holder.As<Domain>()->constraints : *kNone;
}

std::string_view ActionName(ReferentialAction action) {
  constexpr std::string_view kNames[] = {"NO ACTION", "RESTRICT", "CASCADE", "SET NULL",
                                         "SET DEFAULT"};
  return kNames[static_cast<int>(action)];
}

void RegisterDefinitions(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon
