// A function, operator or cast that a plugin registered. It lives as long as the registry.
#ifndef TENON_CORE_CATALOG_FUNCTION_H_
#define TENON_CORE_CATALOG_FUNCTION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/catalog/type.h"
#include "tenon/abi/functions.h"

namespace tenon {

enum class FunctionKind : uint8_t { kScalar, kAggregate, kTable, kWindow };

// The executor implements these itself.
enum class WindowFunction : uint8_t {
  kRowNumber,
  kRank,
  kDenseRank,
  kPercentRank,
  kCumeDist,
  kNtile,
  kLag,
  kLead,
  kFirstValue,
  kLastValue,
  kNthValue,
};

// How an operator agrees with its operands' key bytes.
enum class KeyComparison : uint8_t {
  kNone,
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
};

// In order: a cast is allowed in its own context and in the later ones.
enum class CastContext : uint8_t {
  kImplicit = TENON_CAST_IMPLICIT,
  kAssignment = TENON_CAST_ASSIGNMENT,
  kExplicit = TENON_CAST_EXPLICIT,
};

struct Parameter {
  std::string name;  // May be empty.
  Oid type = kNoOid;
  bool has_default = false;
  std::optional<std::string> default_text;  // For the type's input function; nullopt is NULL.
};

struct Function {
  bool Has(uint32_t flag) const { return (flags & flag) != 0; }
  bool is_strict() const { return !Has(TENON_FN_TAKES_NULLS); }
  bool is_relabel() const { return kind == FunctionKind::kScalar && kernel.run == nullptr; }

  Oid oid = kNoOid;    // Made from the name and the parameters, for pg_proc.
  std::string schema;  // Of a virtual table; otherwise "pg_catalog".
  std::string name;    // A cast has that of its result type.
  std::string plugin;
  FunctionKind kind = FunctionKind::kScalar;
  uint32_t flags = 0;  // TENON_FN_*.
  bool is_operator = false;
  KeyComparison comparison = KeyComparison::kNone;
  std::optional<CastContext> cast_context;

  std::vector<Parameter> parameters;
  bool variadic = false;                  // The last parameter is `any` or an array type.
  Oid result_type = kNoOid;               // `record` if there are result_columns.
  std::vector<Parameter> result_columns;  // Of `table(...)`. Their types may be polymorphic.

  // The one for its kind is set.
  const void* data = nullptr;
  tenon_kernel kernel{};
  tenon_aggregate aggregate{};
  tenon_table_function table{};
  WindowFunction window{};
};

}  // namespace tenon

#endif  // TENON_CORE_CATALOG_FUNCTION_H_
