// CREATE TABLE, CREATE TABLE AS and partition bounds.
#include <optional>
#include <string>
#include <utility>

#include "core/sql/parse/grammar_ddl.h"

namespace tenon::syntax {
namespace {

using ast::PartitionStrategy;

ast::LikeClause LikeClause(TokenStream& in, size_t position) {
  using Like = ast::LikeClause;
  Like like{.table = QualifiedName(in), .position = position};
  while (const auto including = in.AcceptOneOf<bool>({{"including", true}, {"excluding", false}})) {
    const auto part = in.ExpectOneOf<uint32_t>({{"comments", Like::kComments},
                                                {"compression", Like::kCompression},
                                                {"constraints", Like::kConstraints},
                                                {"defaults", Like::kDefaults},
                                                {"generated", Like::kGenerated},
                                                {"identity", Like::kIdentity},
                                                {"indexes", Like::kIndexes},
                                                {"statistics", Like::kStatistics},
                                                {"storage", Like::kStorage},
                                                {"all", Like::kAll}});
    like.including = *including ? like.including | part : like.including & ~part;
  }
  return like;
}

// Without `typed`, the columns come from elsewhere and only gain constraints here.
void TableElements(TokenStream& in, ast::CreateTable& table, bool typed) {
  in.Expect("(");
  if (typed && in.Accept(")")) return;
  do {
    if (SeesTableConstraint(in)) {
      table.constraints.push_back(TableConstraint(in));
    } else if (typed && in.Accept("like")) {
      table.likes.push_back(LikeClause(in, table.columns.size()));
    } else if (typed) {
      table.columns.push_back(ColumnDefinition(in));
    } else {
      ast::ColumnDefinition& column = table.columns.emplace_back();
      column.offset = in.offset();
      column.name = in.Name();
      in.Accept("with options");
      ColumnQualifiers(in, column);
    }
  } while (in.Accept(","));
  in.Expect(")");
}

ast::PartitionBy PartitionBy(TokenStream& in) {
  ast::PartitionBy clause;
  clause.offset = in.offset();
  const auto strategy = in.AcceptOneOf<PartitionStrategy>({{"range", PartitionStrategy::kRange},
                                                           {"list", PartitionStrategy::kList},
                                                           {"hash", PartitionStrategy::kHash}});
  if (!strategy) {
    in.Fail(SqlError(sqlstate::kInvalidParameterValue, "unrecognized partitioning strategy ",
                     Quoted(in.Name()))
                .At(clause.offset));
  }
  clause.strategy = strategy.value_or(PartitionStrategy::kRange);
  clause.keys = ListInParentheses(in, IndexElement);
  for (const ast::IndexElement& key : clause.keys) {
    if (key.direction != ast::SortDirection::kDefault || key.nulls != ast::NullsOrder::kDefault) {
      in.FailSyntax("a partition key cannot have a sort order", key.offset);
    }
  }
  return clause;
}

ast::PartitionBound::RangeValue RangeValue(TokenStream& in) {
  using Form = ast::PartitionBound::RangeValue::Form;
  if (in.Accept("minvalue")) return {Form::kMinValue};
  if (in.Accept("maxvalue")) return {Form::kMaxValue};
  return {Form::kValue, Expression(in)};
}

void HashBound(TokenStream& in, ast::PartitionBound& bound) {
  std::optional<int> modulus;
  std::optional<int> remainder;
  in.Expect("with (");
  do {
    const std::string name = in.Peek().value;
    auto* slot =
        in.ExpectOneOf<std::optional<int>*>({{"modulus", &modulus}, {"remainder", &remainder}});
    if (slot->has_value()) {
      in.Fail(SqlError(sqlstate::kDuplicateObject, name,
                       " for hash partition provided more than once"));
    }
    *slot = in.Integer();
  } while (in.Accept(","));
  if (!modulus || !remainder) {
    in.FailSyntax("modulus and remainder for hash partition must be specified", bound.offset);
  }
  in.Expect(")");
  bound.strategy = PartitionStrategy::kHash;
  bound.modulus = modulus.value_or(0);
  bound.remainder = remainder.value_or(0);
}

void StorageClauses(TokenStream& in, ast::NewTable& table) {
  if (in.Accept("using") && !in.Accept("heap")) in.Refuse("a table access method other than heap");
  if (!in.Accept("without oids") && in.Accept("with")) table.options = StorageOptions(in);
  if (in.Accept("on commit")) {
    table.on_commit =
        in.ExpectOneOf<ast::OnCommit>({{"drop", ast::OnCommit::kDrop},
                                       {"delete rows", ast::OnCommit::kDeleteRows},
                                       {"preserve rows", ast::OnCommit::kPreserveRows}});
  }
  OptionalTablespace(in, "tablespace");
}

ast::Statement* CreateTableAs(TokenStream& in, ast::NewTable head) {
  auto* table = in.New<ast::CreateTableAs>();
  static_cast<ast::NewTable&>(*table) = std::move(head);
  table->columns = OptionalColumnList(in);
  StorageClauses(in, *table);
  in.Expect("as");
  table->query = in.Sees("execute") ? Statement(in) : Query(in);
  table->with_data = in.Accept("with data") || !in.Accept("with no data");
  return table;
}

}  // namespace

void OptionalTablespace(TokenStream& in, const char* phrase) {
  if (in.Accept(phrase) && !in.Accept("pg_default")) in.Refuse("TABLESPACE");
}

ast::Persistence OptionalPersistence(TokenStream& in) {
  if (in.AcceptAny({"temp", "temporary", "local temp", "local temporary", "global temp",
                    "global temporary"})) {
    return ast::Persistence::kTemporary;
  }
  return in.Accept("unlogged") ? ast::Persistence::kUnlogged : ast::Persistence::kPermanent;
}

ast::PartitionBound PartitionBound(TokenStream& in) {
  ast::PartitionBound bound;
  bound.offset = in.offset();
  bound.is_default = in.Accept("default");
  if (bound.is_default) return bound;
  in.Expect("for values");
  if (in.Accept("in")) {
    bound.strategy = PartitionStrategy::kList;
    bound.values = ListInParentheses(in, Expression);
  } else if (in.Accept("from")) {
    bound.from = ListInParentheses(in, RangeValue);
    in.Expect("to");
    bound.to = ListInParentheses(in, RangeValue);
  } else {
    HashBound(in, bound);
  }
  return bound;
}

ast::Statement* CreateTable(TokenStream& in, ast::Persistence persistence) {
  ast::NewTable head;
  head.persistence = persistence;
  head.if_not_exists = in.Accept("if not exists");
  head.name = QualifiedName(in);
  const bool has_bare_names = in.Sees("(") && in.SeesName(1) && in.SeesAny({",", ")"}, 2);
  if (has_bare_names || !in.SeesAny({"(", "partition", "of"})) {
    return CreateTableAs(in, std::move(head));
  }
  auto* table = in.New<ast::CreateTable>();
  static_cast<ast::NewTable&>(*table) = std::move(head);
  if (in.Accept("partition of")) {
    table->parents = {QualifiedName(in)};
    if (in.Sees("(")) TableElements(in, *table, /*typed=*/false);
    table->bound = PartitionBound(in);
  } else if (in.Accept("of")) {
    table->of_type = ast::TypeName{QualifiedName(in)};
    if (in.Sees("(")) TableElements(in, *table, /*typed=*/false);
  } else {
    TableElements(in, *table, /*typed=*/true);
    if (in.Accept("inherits")) table->parents = ListInParentheses(in, QualifiedName);
  }
  if (in.Accept("partition by")) table->partition_by = PartitionBy(in);
  StorageClauses(in, *table);
  return table;
}

void SelectInto(TokenStream& in) {
  auto* table = in.New<ast::CreateTableAs>();
  if (in.SeesName(1) || in.Sees("table", 1)) table->persistence = OptionalPersistence(in);
  in.Accept("table");
  table->name = QualifiedName(in);
  *in.select_into = table;
}

}  // namespace tenon::syntax
