// WITH clauses, and references to their queries.
#include <algorithm>
#include <memory>
#include <utility>

#include "core/sql/bind/expression.h"
#include "core/sql/bind/query.h"

namespace tenon::binding {
namespace {

using State = CommonTable::State;

bool Mentions(const ast::CommonTable& table, const std::string& name) {
  return std::find(table.mentions.begin(), table.mentions.end(), name) != table.mentions.end();
}

// Under RECURSIVE a query may read later ones, which must then be bound first.
StatusOr<CommonTable*> NextReady(Scope& scope) {
  for (CommonTable& table : scope.common_tables) {
    if (table.state != State::kPending) continue;
    const auto blocks = [&](const CommonTable& other) {
      return &other != &table && other.state == State::kPending &&
             Mentions(*table.syntax, other.syntax->name);
    };
    if (std::none_of(scope.common_tables.begin(), scope.common_tables.end(), blocks)) return &table;
  }
  return NotSupported("mutual recursion between WITH items");
}

StatusOr<NodePtr> BindBody(Scope& scope, CommonTable& table, bool recursive, bool is_statement) {
  const ast::CommonTable& syntax = *table.syntax;
  const auto* select = syntax.query->TryAs<ast::Select>();
  if (select == nullptr && !is_statement) {
    return SqlError(sqlstate::kFeatureNotSupported,
                    "WITH clause containing a data-modifying statement must be at the top level");
  }
  if (recursive && Mentions(syntax, syntax.name)) return BindRecursiveQuery(scope, table);
  if (syntax.search || syntax.cycle)
    return SqlError(sqlstate::kSyntaxError, "WITH query is not recursive");
  ASSIGN_OR_RETURN(const BoundQuery query,
                   select != nullptr ? BindQuery(scope.context, &scope, *select)
                                     : BindModification(scope.context, &scope,
                                                        syntax.query->As<ast::Modification>()));
  table.returns_rows = select != nullptr || !query.names.empty();
  RETURN_IF_ERROR(NameCommonTable(table, query));
  return query.node;
}

CommonTable* FindCommonTable(Scope& scope, const std::string& name) {
  for (Scope* level = &scope; level != nullptr; level = level->parent) {
    for (CommonTable& table : level->common_tables) {
      if (table.state != State::kPending && table.syntax->name == name) return &table;
    }
  }
  return nullptr;
}

Status CheckRecursiveReference(const Context& context, const CommonTable& table) {
  const char* place = nullptr;
  if (table.is_scanned_recursively) place = "more than once";
  if (table.state == State::kInFirstTerm) place = "within its non-recursive term";
  if (context.recursion_barriers.size() > table.barrier_count)
    place = context.recursion_barriers.back();
  if (place == nullptr) return OkStatus();
  return SqlError(sqlstate::kInvalidRecursion, "recursive reference to query ",
                  Quoted(table.syntax->name), " must not appear ", place);
}

}  // namespace

Status NameCommonTable(CommonTable& table, const BoundQuery& query) {
  const ast::NameList& names = table.syntax->columns;
  if (names.size() > query.names.size()) {
    return SqlError(sqlstate::kInvalidColumnReference, "WITH query ", Quoted(table.syntax->name),
                    " has ", query.names.size(), " columns available but ", names.size(),
                    " columns specified");
  }
  for (size_t i = 0; i < query.names.size(); ++i) {
    table.columns.push_back(
        {i < names.size() ? names[i] : query.names[i], query.node->output[i].type});
  }
  table.star_columns = table.columns.size();
  return OkStatus();
}

StatusOr<std::shared_ptr<WithNode>> BindWith(Scope& scope, const ast::With& with,
                                             bool is_statement) {
  if (with.tables.empty()) return nullptr;
  Context& context = scope.context;
  for (const ast::CommonTable& syntax : with.tables) {
    for (const CommonTable& other : scope.common_tables) {
      if (other.syntax->name != syntax.name) continue;
      return SqlError(sqlstate::kDuplicateAlias, "WITH query name ", Quoted(syntax.name),
                      " specified more than once")
          .At(syntax.offset);
    }
    scope.common_tables.push_back({&syntax});
  }
  auto node = std::make_shared<WithNode>();
  for (CommonTable& in_order : scope.common_tables) {
    ASSIGN_OR_RETURN(CommonTable * table, with.recursive ? NextReady(scope) : &in_order);
    const ast::CommonTable& syntax = *table->syntax;
    ASSIGN_OR_RETURN(const NodePtr plan,
                     At(syntax.offset, BindBody(scope, *table, with.recursive, is_statement)));
    table->state = State::kBound;
    table->id = context.next_cte_id++;
    if (scope.parent != nullptr)
      context.cte_outer_columns[table->id] = OuterColumnsOf(*scope.parent, *plan);
    WithNode::Cte cte{.id = table->id,
                      .name = syntax.name,
                      .changes_data = syntax.query->kind != ast::StatementKind::kSelect};
    if (syntax.materialization != ast::CommonTable::Materialization::kDefault) {
      cte.materialized = syntax.materialization == ast::CommonTable::Materialization::kAlways;
    }
    node->ctes.push_back(std::move(cte));
    node->inputs.push_back(plan);
  }
  return node;
}

NodePtr AttachWith(std::shared_ptr<WithNode> with, NodePtr body) {
  if (with == nullptr) return body;
  with->output = body->output;
  with->inputs.push_back(std::move(body));
  return with;
}

StatusOr<BoundFrom> BindCommonTableScan(Scope& scope, const ast::FromTable& syntax) {
  CommonTable* table =
      syntax.name.schema.empty() ? FindCommonTable(scope, syntax.name.name) : nullptr;
  if (table == nullptr) return BoundFrom{};
  const bool is_recursive = table->state != State::kBound;
  if (is_recursive) RETURN_IF_ERROR(CheckRecursiveReference(scope.context, *table));
  if (!table->returns_rows) {
    return SqlError(sqlstate::kFeatureNotSupported, "WITH query ", Quoted(syntax.name.name),
                    " does not have a RETURNING clause");
  }
  auto scan = std::make_shared<CteScanNode>();
  scan->cte = table->id;
  scan->alias = syntax.alias.name.empty() ? syntax.name.name : syntax.alias.name;
  auto item = std::make_shared<ScopeItem>();
  item->name = syntax.name.name;
  item->unlockable = "a WITH query";
  for (const Field& column : table->columns) {
    const bool in_star = !is_recursive || scan->output.size() < table->star_columns;
    scan->output.push_back(scope.NewColumn(column.type));
    item->columns.push_back({column.name, MakeColumn(scan->output.back()), kNoColumn, in_star});
  }
  if (is_recursive) {
    table->is_scanned_recursively = scope.scans_recursively = true;
    table->recursive_scan = scan->output;
  }
  return BoundFrom{scan, {item}};
}

}  // namespace tenon::binding
