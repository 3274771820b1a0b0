#include "core/sql/bind/function_aliases.h"

#include <initializer_list>
#include <map>
#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "core/sql/bind/coercion.h"
#include "core/sql/bind/expression.h"
#include "core/sql/bind/overload.h"

namespace tenon::binding {
namespace {

constexpr std::string_view kThreeWay = "<=>";  // Gives -1, 0 or 1.
constexpr std::string_view kAnyType = "*";

struct Meaning {
  std::string_view target;  // An operator, or a function.
  std::string_view first;   // The types of the parameters.
  std::string_view second;
};

struct Alias {
  std::string_view name;
  Meaning meaning;
};

constexpr Alias kAliases[] = {
    {"text_lt", {"<", "text", "text"}},
    {"text_le", {"<=", "text", "text"}},
    {"text_gt", {">", "text", "text"}},
    {"text_ge", {">=", "text", "text"}},
    {"textcat", {"||", "text", "text"}},
    {"textlen", {"length", "text"}},
    {"byteacat", {"||", "bytea", "bytea"}},
    {"bytealike", {"~~", "bytea", "bytea"}},
    {"byteanlike", {"!~~", "bytea", "bytea"}},
    {"like", {"~~", kAnyType, kAnyType}},
    {"notlike", {"!~~", kAnyType, kAnyType}},
    {"text_pattern_lt", {"~<~", "text", "text"}},
    {"text_pattern_le", {"~<=~", "text", "text"}},
    {"text_pattern_gt", {"~>~", "text", "text"}},
    {"text_pattern_ge", {"~>=~", "text", "text"}},
    {"arraycontains", {"@>", kAnyType, kAnyType}},
    {"arraycontained", {"<@", kAnyType, kAnyType}},
    {"arrayoverlap", {"&&", kAnyType, kAnyType}},
    {"dexp", {"exp", "float8"}},
    {"dlog1", {"ln", "float8"}},
    {"dlog10", {"log10", "float8"}},
    {"dround", {"round", "float8"}},
    {"dtrunc", {"trunc", "float8"}},
    {"dsqrt", {"sqrt", "float8"}},
    {"dcbrt", {"cbrt", "float8"}},
    {"dpow", {"^", "float8", "float8"}},
    {"numeric_add", {"+", "numeric", "numeric"}},
    {"numeric_sub", {"-", "numeric", "numeric"}},
    {"numeric_mul", {"*", "numeric", "numeric"}},
    {"numeric_div", {"/", "numeric", "numeric"}},
    {"numeric_mod", {"%", "numeric", "numeric"}},
    {"numeric_power", {"^", "numeric", "numeric"}},
    {"numeric_div_trunc", {"div", "numeric", "numeric"}},
    {"numeric_log", {"log", "numeric", "numeric"}},
    {"numeric_uminus", {"-", "numeric"}},
    {"numeric_uplus", {"+", "numeric"}},
    {"numeric_abs", {"@", "numeric"}},
    {"numeric_exp", {"exp", "numeric"}},
    {"numeric_ln", {"ln", "numeric"}},
    {"numeric_sqrt", {"sqrt", "numeric"}},
    {"date_pli", {"+", "date", "int4"}},
    {"date_mii", {"-", "date", "int4"}},
    {"date_mi", {"-", "date", "date"}},
    {"datetime_pl", {"+", "date", "time"}},
    {"datetimetz_pl", {"+", "date", "timetz"}},
    {"time_mi_time", {"-", "time", "time"}},
    {"timestamp_mi", {"-", "timestamp", "timestamp"}},
    {"timestamptz_mi", {"-", "timestamptz", "timestamptz"}},
    {"interval_pl", {"+", "interval", "interval"}},
    {"interval_mi", {"-", "interval", "interval"}},
    {"interval_um", {"-", "interval"}},
    {"interval_mul", {"*", "interval", "float8"}},
    {"interval_div", {"/", "interval", "float8"}},
    {"json_object_field", {"->", "json", "text"}},
    {"json_object_field_text", {"->>", "json", "text"}},
    {"json_array_element", {"->", "json", "int4"}},
    {"json_array_element_text", {"->>", "json", "int4"}},
    {"jsonb_object_field", {"->", "jsonb", "text"}},
    {"jsonb_object_field_text", {"->>", "jsonb", "text"}},
    {"jsonb_array_element", {"->", "jsonb", "int4"}},
    {"jsonb_array_element_text", {"->>", "jsonb", "int4"}},
};

// A '$' in `pattern` stands for eq, ne, lt and so on.
struct Ordering {
  std::string_view pattern;
  std::string_view three_way;
  std::string_view type;
  std::string_view other_type = type;
};

constexpr Ordering kOrderings[] = {
    {"bool$", "btboolcmp", "bool"},
    {"char$", "btcharcmp", "char"},
    {"name$", "btnamecmp", "name"},
    {"text$", "bttextcmp", "text"},
    {"name$text", "btnametextcmp", "name", "text"},
    {"text$name", "bttextnamecmp", "text", "name"},
    {"bpchar$", "bpcharcmp", "bpchar"},
    {"bytea$", "byteacmp", "bytea"},
    {"oid$", "btoidcmp", "oid"},
    {"tid$", "bttidcmp", "tid"},
    {"numeric_$", "numeric_cmp", "numeric"},
    {"time_$", "time_cmp", "time"},
    {"timetz_$", "timetz_cmp", "timetz"},
    {"interval_$", "interval_cmp", "interval"},
    {"uuid_$", "uuid_cmp", "uuid"},
    {"jsonb_$", "jsonb_cmp", "jsonb"},
    {"enum_$", "enum_cmp", kAnyType},
    {"array_$", "btarraycmp", kAnyType},
    {"record_$", "btrecordcmp", kAnyType},
};

class AliasTable {
 public:
  AliasTable() {
    for (const Alias& alias : kAliases) meanings_.emplace(alias.name, alias.meaning);
    for (const Ordering& ordering : kOrderings) AddOrdering(ordering);
    AddNumbers({"int2", "int4", "int8"});
    AddNumbers({"float4", "float8"});
    for (const std::string_view type : {"int2", "int4", "int8"}) AddBitwise(type);
    for (const std::string_view type : {"text", "name", "bpchar"}) AddPatternMatches(type);
    AddDatesAndTimes();
  }

  const Meaning* Find(std::string_view name) const {
    const auto found = meanings_.find(name);
    return found == meanings_.end() ? nullptr : &found->second;
  }

 private:
  using Suffixes = std::initializer_list<std::pair<std::string_view, std::string_view>>;

  void Add(std::string_view stem, Suffixes suffixes, std::string_view first,
           std::string_view second = {}, std::string_view tail = {}) {
    for (const auto& [suffix, target] : suffixes) {
      meanings_.emplace(Cat(stem, suffix, tail), Meaning{target, first, second});
    }
  }

  void AddOrdering(const Ordering& ordering) {
    const size_t gap = ordering.pattern.find('$');
    Add(ordering.pattern.substr(0, gap),
        {{"eq", "="}, {"ne", "<>"}, {"lt", "<"}, {"le", "<="}, {"gt", ">"}, {"ge", ">="}},
        ordering.type, ordering.other_type, ordering.pattern.substr(gap + 1));
    meanings_.emplace(ordering.three_way, Meaning{kThreeWay, ordering.type, ordering.other_type});
  }

  // A pair of widths is named as in int48.
  void AddNumbers(std::initializer_list<std::string_view> types) {
    for (const std::string_view left : types) {
      Add(left, {{"um", "-"}, {"up", "+"}, {"abs", "@"}}, left);
      for (const std::string_view right : types) {
        const std::string stem = left == right ? Cat(left) : Cat(left, right.back());
        AddOrdering({stem + "$", Cat("bt", stem, "cmp"), left, right});
        Add(stem, {{"pl", "+"}, {"mi", "-"}, {"mul", "*"}, {"div", "/"}}, left, right);
      }
    }
  }

  void AddBitwise(std::string_view type) {
    Add(type, {{"mod", "%"}, {"and", "&"}, {"or", "|"}, {"xor", "#"}}, type, type);
    Add(type, {{"shl", "<<"}, {"shr", ">>"}}, type, "int4");
    Add(type, {{"not", "~"}}, type);
  }

  void AddPatternMatches(std::string_view type) {
    Add(type, {{"like", "~~"}, {"nlike", "!~~"}, {"iclike", "~~*"}, {"icnlike", "!~~*"}}, type,
        "text");
    Add(type, {{"regexeq", "~"}, {"regexne", "!~"}, {"icregexeq", "~*"}, {"icregexne", "!~*"}},
        type, "text");
  }

  void AddDatesAndTimes() {
    for (const std::string_view type : {"date", "time", "timetz", "timestamp", "timestamptz"}) {
      Add(type, {{"_pl_interval", "+"}, {"_mi_interval", "-"}}, type, "interval");
    }
    constexpr std::string_view kInstants[] = {"date", "timestamp", "timestamptz"};
    for (const std::string_view left : kInstants) {
      for (const std::string_view right : kInstants) {
        const std::string tail = left == right ? "" : Cat('_', right);
        AddOrdering({Cat(left, "_$", tail), Cat(left, "_cmp", tail), left, right});
      }
    }
  }

  std::map<std::string, Meaning, std::less<>> meanings_;
};

StatusOr<ExprPtr> CompareThreeWays(Context& context, const ExprList& args, int offset) {
  ExprList branches;
  for (const auto& [name, result] : {std::pair("<", -1), {"=", 0}, {">", 1}}) {
    ASSIGN_OR_RETURN(const ExprPtr test, CallOperator(context, name, args[0], args[1], offset));
    branches.insert(branches.end(), {test, Int4Constant(result)});
  }
  branches.push_back(MakeNull(kInt4Type));
  return Share(context, MakeExpr(ExprKind::kCase, kInt4Type, std::move(branches)), args);
}

}  // namespace

StatusOr<ExprPtr> CallAlias(Context& context, std::string_view name, ExprList args, int offset) {
  static const AliasTable* const table = new AliasTable;
  const Meaning* meaning = table->Find(name);
  if (meaning == nullptr || args.size() != (meaning->second.empty() ? 1 : 2)) return nullptr;
  const std::string_view declared[] = {meaning->first, meaning->second};
  for (size_t i = 0; i < args.size(); ++i) {
    if (declared[i] == kAnyType) continue;
    ASSIGN_OR_RETURN(const TypeRef type, context.BuiltInType(declared[i]));
    if (!CanCoerce(context, args[i]->type.oid, type.oid, CastContext::kImplicit)) return nullptr;
    ASSIGN_OR_RETURN(args[i], Coerce(context, args[i], type));
  }
  if (meaning->target == kThreeWay) return CompareThreeWays(context, args, offset);
  if (absl::ascii_isalpha(meaning->target.front())) {
    return CallFunction(context, meaning->target, std::move(args), {.offset = offset});
  }
  const ExprPtr left = args.size() == 2 ? args[0] : nullptr;
  return CallOperator(context, meaning->target, left, args.back(), offset);
}

}  // namespace tenon::binding
