#include "plugins/builtins/string/quoting.h"

#include <algorithm>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/common/errors.h"
#include "tenon/array.h"

namespace tenon::builtins {
namespace {

// The keywords that cannot be a name everywhere, each between two spaces.
constexpr std::string_view kReservedWords =
    " all analyse analyze and any array as asc asymmetric authorization between bigint binary bit "
    "boolean both case cast char character check coalesce collate collation column concurrently "
    "constraint create cross current_catalog current_date current_role current_schema current_time "
    "current_timestamp current_user dec decimal default deferrable desc distinct do else end "
    "except exists extract false fetch float for foreign freeze from full grant greatest group "
    "grouping having ilike in initially inner inout int integer intersect interval into is isnull "
    "join json json_array json_arrayagg json_exists json_object json_objectagg json_query "
    "json_scalar json_serialize json_table json_value lateral leading least left like limit "
    "localtime localtimestamp merge_action national natural nchar none normalize not notnull null "
    "nullif numeric offset on only or order out outer overlaps overlay placing position precision "
    "primary real references returning right row select session_user setof similar smallint some "
    "substring symmetric system_user table tablesample then time timestamp to trailing treat trim "
    "true union unique user using values varchar variadic verbose when where window with "
    "xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot "
    "xmlserialize xmltable ";

bool IsPlain(char c) { return (c >= 'a' && c <= 'z') || c == '_' || IsDigit(c); }

// Empty if no name comes next.
std::string ConsumeName(std::string_view& rest) {
  std::string name;
  if (Consume(rest, '"')) {
    for (; !rest.empty(); rest.remove_prefix(1)) {
      if (Consume(rest, '"') && !rest.starts_with('"')) return name;
      name += rest.front();
    }
    return {};
  }
  for (; !rest.empty(); rest.remove_prefix(1)) {
    const char c = ToLower(rest.front());
    if (IsDigit(c) || c == '$' ? name.empty() : !IsPlain(c) && (c & 0x80) == 0) break;
    name += c;
  }
  return name;
}

}  // namespace

std::string QuoteIdentifier(std::string_view name) {
  if (!name.empty() && !IsDigit(name.front()) && std::all_of(name.begin(), name.end(), IsPlain) &&
      kReservedWords.find(Cat(' ', name, ' ')) == std::string_view::npos) {
    return std::string(name);
  }
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted += '"';
}

std::string QuoteNullable(std::optional<std::string_view> text) {
  if (!text) return "NULL";
  std::string quoted = text->find('\\') == std::string_view::npos ? "'" : "E'";
  for (const char c : *text) quoted.append(c == '\'' || c == '\\' ? 2 : 1, c);
  return quoted += '\'';
}

std::string ParseQualifiedName(Call& call, std::string_view text, bool strict) {
  ArrayBuilder parts(TENON_OID_TEXT, kVariableWidth);
  std::string_view rest = text;
  std::string name;
  do {
    SkipSpaces(rest);
    name = ConsumeName(rest);
    parts.Add(name);
    SkipSpaces(rest);
  } while (!name.empty() && Consume(rest, '.'));
  if (name.empty() || (strict && !rest.empty())) {
    return BadParameter(call, Cat("string is not a valid identifier: ", Quoted(text)));
  }
  return parts.Finish();
}

}  // namespace tenon::builtins
