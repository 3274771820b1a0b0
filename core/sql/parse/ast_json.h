// Syntax trees of SQL/JSON. The parser checks the grammar only: which behaviours, formats and
// wrappers a function allows is the binder's business.
#ifndef TENON_CORE_SQL_PARSE_AST_JSON_H_
#define TENON_CORE_SQL_PARSE_AST_JSON_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/sql/parse/ast_expr.h"
#include "core/sql/parse/ast_query.h"

namespace tenon::ast {

// FORMAT JSON [ENCODING ...].
struct JsonFormat {
  enum class Encoding : uint8_t { kDefault, kUtf8, kUtf16, kUtf32 };

  bool is_json = false;
  Encoding encoding = Encoding::kDefault;
  int offset = -1;
};

struct JsonInput {
  const Expr* value = nullptr;
  JsonFormat format;
};

struct JsonReturning {
  TypeName type;
  JsonFormat format;
};

// JSON_OBJECT(key : value, ...).
struct JsonObject : NodeOf<Expr, ExprKind::kJsonObject> {
  ExprList keys;
  std::vector<JsonInput> values;
  bool absent_on_null = false;
  bool unique_keys = false;
  std::optional<JsonReturning> returning;
};

// JSON_ARRAY(elements) or JSON_ARRAY(query).
struct JsonArray : NodeOf<Expr, ExprKind::kJsonArray> {
  std::vector<JsonInput> elements;
  const Select* query = nullptr;
  JsonFormat query_format;
  bool absent_on_null = true;
  std::optional<JsonReturning> returning;
};

// JSON_OBJECTAGG, or without `key` JSON_ARRAYAGG.
struct JsonAggregate : NodeOf<Expr, ExprKind::kJsonAggregate> {
  const Expr* key = nullptr;
  JsonInput value;
  bool absent_on_null = false;
  bool unique_keys = false;
  std::optional<JsonReturning> returning;
  std::vector<SortKey> order_by;
  const Expr* filter = nullptr;
  const Window* over = nullptr;
};

// JSON(), JSON_SCALAR() or JSON_SERIALIZE().
struct JsonConversion : NodeOf<Expr, ExprKind::kJsonConversion> {
  enum class Form : uint8_t { kParse, kScalar, kSerialize };

  Form form = Form::kParse;
  JsonInput input;
  bool unique_keys = false;
  std::optional<JsonReturning> returning;
};

// What precedes ON EMPTY or ON ERROR. A bare EMPTY is kEmptyArray.
struct JsonBehavior {
  enum class Form : uint8_t {
    kUnspecified,
    kNull,
    kError,
    kTrue,
    kFalse,
    kUnknown,
    kEmptyArray,
    kEmptyObject,
    kDefault
  };

  Form form = Form::kUnspecified;
  const Expr* value = nullptr;  // Of kDefault.
  int offset = -1;
};

// The clauses that JSON_QUERY shares with the columns of JSON_TABLE.
struct JsonQueryClauses {
  enum class Wrapper : uint8_t { kUnspecified, kWithout, kConditional, kUnconditional };
  enum class Quotes : uint8_t { kUnspecified, kKeep, kOmit };

  Wrapper wrapper = Wrapper::kUnspecified;
  Quotes quotes = Quotes::kUnspecified;
  JsonBehavior on_empty;
  JsonBehavior on_error;
};

// One item of PASSING.
struct JsonArgument {
  JsonInput value;
  std::string name;
};

struct JsonQuery : NodeOf<Expr, ExprKind::kJsonQuery>, JsonQueryClauses {
  enum class Form : uint8_t { kExists, kQuery, kValue };

  Form form = Form::kValue;
  JsonInput document;
  const Expr* path = nullptr;
  std::vector<JsonArgument> passing;
  std::optional<JsonReturning> returning;
};

// IS JSON. IS NOT JSON is a NOT around it.
struct JsonIs : NodeOf<Expr, ExprKind::kJsonIs> {
  enum class Form : uint8_t { kValue, kObject, kArray, kScalar };

  Form form = Form::kValue;
  const Expr* operand = nullptr;
  bool unique_keys = false;
};

struct JsonTableColumn : JsonQueryClauses {
  enum class Form : uint8_t { kOrdinality, kRegular, kExists, kNested };

  Form form = Form::kRegular;
  std::string name;  // Of a nested path: its AS name, or empty.
  TypeName type;
  JsonFormat format;
  const Literal* path = nullptr;
  std::vector<JsonTableColumn> columns;  // Of a nested path.
  int offset = -1;
};

struct FromJsonTable : NodeOf<FromItem, FromKind::kJsonTable> {
  JsonInput document;
  const Literal* path = nullptr;
  std::string path_name;
  std::vector<JsonArgument> passing;
  std::vector<JsonTableColumn> columns;
  JsonBehavior on_error;
};

}  // namespace tenon::ast

#endif  // TENON_CORE_SQL_PARSE_AST_JSON_H_
