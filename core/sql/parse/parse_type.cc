// Type names.
#include <optional>
#include <string>
#include <utility>

#include "core/sql/parse/grammar.h"

namespace tenon::syntax {
namespace {

constexpr int kMonth = 1 << 1;
constexpr int kYear = 1 << 2;
constexpr int kDay = 1 << 3;
constexpr int kHour = 1 << 10;
constexpr int kMinute = 1 << 11;
constexpr int kSecond = 1 << 12;
constexpr int kAllIntervalFields = 0x7FFF;

ast::TypeName SystemType(std::string_view name, int offset, ast::NameList modifiers = {}) {
  return {SystemName(name, offset), std::move(modifiers)};
}

ast::NameList OptionalPrecision(TokenStream& in) {
  if (!in.Accept("(")) return {};
  const int precision = in.Integer();
  in.Expect(")");
  return {Cat(precision)};
}

ast::NameList OptionalModifiers(TokenStream& in) {
  ast::NameList modifiers;
  if (!in.Sees("(")) return modifiers;
  for (const ast::Expr* modifier : ListInParentheses(in, Expression)) {
    modifiers.push_back(TypeModifierText(in, *modifier));
  }
  return modifiers;
}

ast::NameList OptionalIntervalFields(TokenStream& in) {
  const std::optional<int> fields = in.AcceptOneOf<int>({
      {"year to month", kYear | kMonth},
      {"day to hour", kDay | kHour},
      {"day to minute", kDay | kHour | kMinute},
      {"day to second", kDay | kHour | kMinute | kSecond},
      {"hour to minute", kHour | kMinute},
      {"hour to second", kHour | kMinute | kSecond},
      {"minute to second", kMinute | kSecond},
      {"year", kYear},
      {"month", kMonth},
      {"day", kDay},
      {"hour", kHour},
      {"minute", kMinute},
      {"second", kSecond},
  });
  if (!fields) return {};
  ast::NameList modifiers = (*fields & kSecond) != 0 ? OptionalPrecision(in) : ast::NameList{};
  modifiers.insert(modifiers.begin(), Cat(*fields));
  return modifiers;
}

ast::TypeName FloatType(TokenStream& in, int offset) {
  constexpr int kFloat4Bits = 24;
  constexpr int kFloat8Bits = 53;
  int bits = kFloat8Bits;
  if (in.Accept("(")) {
    bits = in.Integer();
    in.Expect(")");
  }
  if (bits < 1 || bits > kFloat8Bits) {
    in.Fail(SqlError(sqlstate::kInvalidParameterValue, "precision for type float must be ",
                     bits < 1 ? "at least 1 bit" : "less than 54 bits")
                .At(offset));
  }
  return SystemType(bits <= kFloat4Bits ? "float4" : "float8", offset);
}

// In a constant, `char` has no implied length, and an interval's fields follow the string.
std::optional<ast::TypeName> OptionalStandardType(TokenStream& in, bool in_constant) {
  const int offset = in.offset();
  if (const auto name = in.AcceptOneOf<const char*>({{"int", "int4"},
                                                     {"integer", "int4"},
                                                     {"smallint", "int2"},
                                                     {"bigint", "int8"},
                                                     {"real", "float4"},
                                                     {"double precision", "float8"},
                                                     {"boolean", "bool"},
                                                     {"json", "json"}})) {
    return SystemType(*name, offset);
  }
  if (in.Accept("float")) return FloatType(in, offset);
  if (in.AcceptAny({"numeric", "decimal", "dec"})) {
    return SystemType("numeric", offset, OptionalModifiers(in));
  }
  if (in.Accept("varchar")) return SystemType("varchar", offset, OptionalPrecision(in));
  if (in.AcceptAny({"character", "char", "nchar", "national character", "national char"})) {
    const bool varying = in.Accept("varying");
    ast::NameList length = OptionalPrecision(in);
    if (length.empty() && !varying && !in_constant) length = {"1"};
    return SystemType(varying ? "varchar" : "bpchar", offset, std::move(length));
  }
  if (in.SeesAny({"time", "timestamp"})) {
    const std::string name = in.Take().value;
    ast::NameList precision = OptionalPrecision(in);
    const bool zoned = !in.Accept("without time zone") && in.Accept("with time zone");
    return SystemType(zoned ? name + "tz" : name, offset, std::move(precision));
  }
  if (in.Accept("interval")) {
    ast::NameList modifiers = OptionalPrecision(in);
    if (!modifiers.empty()) {
      modifiers.insert(modifiers.begin(), Cat(kAllIntervalFields));
    } else if (!in_constant) {
      modifiers = OptionalIntervalFields(in);
    }
    return SystemType("interval", offset, std::move(modifiers));
  }
  in.RefuseAny({"bit"}, "type ");
  return std::nullopt;
}

bool SeesStandardConstant(const TokenStream& in) {
  if (in.Peek().word_class != WordClass::kColumnName) return in.Sees("double precision");
  size_t ahead = 1;
  while (in.SeesAny({"character", "char", "varying"}, ahead)) ++ahead;
  if (in.Sees("(", ahead)) ahead += in.Peek(ahead).span + 1;
  if (in.SeesAny({"with time zone", "without time zone"}, ahead)) ahead += 3;
  return in.Sees(TokenKind::kString, ahead);
}

bool ArrayBounds(TokenStream& in) {
  const bool standard = in.Accept("array");
  bool is_array = standard;
  while (in.Accept("[")) {
    is_array = true;
    if (standard || !in.Sees("]")) in.Integer();
    in.Expect("]");
    if (standard) break;
  }
  return is_array;
}

}  // namespace

std::string TypeModifierText(TokenStream& in, const ast::Expr& modifier) {
  if (const auto* literal = modifier.TryAs<ast::Literal>()) return literal->text;
  const auto* word = modifier.TryAs<ast::ColumnRef>();
  if (word != nullptr && word->names.size() == 1) return word->names[0];
  in.FailSyntax("type modifiers must be simple constants or identifiers", modifier.offset);
  return {};
}

ast::TypeName TypeName(TokenStream& in) {
  in.RefuseAny({"setof"});
  std::optional<ast::TypeName> type = OptionalStandardType(in, /*in_constant=*/false);
  if (!type) {
    const int offset = in.offset();
    if (!in.SeesFunctionName()) in.Unexpected();
    ast::NameList parts{in.Label()};
    while (in.Accept(".")) parts.push_back(in.Label());
    type = {Qualify(in, std::move(parts), offset), OptionalModifiers(in)};
  }
  type->is_array = ArrayBounds(in);
  return *std::move(type);
}

const ast::Expr* OptionalStandardConstant(TokenStream& in) {
  if (!SeesStandardConstant(in)) return nullptr;
  std::optional<ast::TypeName> type = OptionalStandardType(in, /*in_constant=*/true);
  if (!type) return nullptr;
  const ast::Expr* text = StringLiteral(in);
  if (type->name == "interval" && type->modifiers.empty()) {
    type->modifiers = OptionalIntervalFields(in);
  }
  const int offset = type->offset;
  return MakeCast(in, text, *std::move(type), offset);
}

}  // namespace tenon::syntax
