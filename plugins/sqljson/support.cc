#include "plugins/sqljson/support.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::sqljson {

bool CheckParsed(Call& call, const ParseResult& result, std::string_view text) {
  const Fault& fault = result.fault;
  if (!fault) return true;
  if (call.Caught()) return false;
  const std::string_view before = text.substr(0, result.offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const std::string place = Cat(
      "JSON data, line ", 1 + std::count(before.begin(), before.end(), '\n'), ", column ",
      1 + std::count_if(line.begin(), line.end(), [](char c) { return (c & 0xc0) != 0x80; }), '.');
  if (std::string_view(fault.sqlstate) == sqlstate::kInvalidTextRepresentation) {
    call.Abort(fault.sqlstate, "invalid input syntax for type json", Cat(fault.Text(), ' ', place));
  } else {
    call.Abort(fault.sqlstate, fault.Text(), place);
  }
  return false;
}

void AddWithStableTwin(Registrar& registrar, ScalarRow row) {
  registrar.Add(row);
  const std::string name = Cat(row.name, "_stable");
  row.name = name.c_str();
  row.flags |= kStable;
  registrar.Add(row);
}

std::string WithType(std::string_view text, std::string_view type) {
  std::string result;
  for (const char c : text) c == '%' ? result += type : result += c;
  return result;
}

}  // namespace tenon::sqljson
