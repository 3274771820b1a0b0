// Reading any bytes as a stored jsonb must stay within them.
#include <string>
#include <string_view>

#include "plugins/sqljson/document/path_edit.h"
#include "plugins/sqljson/document/printer.h"

namespace tenon::sqljson {
namespace {

void Check(std::string_view bytes) {
  if (bytes.empty()) return;
  const Json json(bytes);
  std::string out;
  Print(out, json);
  AppendKey(out, json);
  if (json.Find("a") && !json.is(Kind::kObject)) __builtin_trap();
  Builder builder;
  EditAtPath(json, {"0", "a"}, Change::kAssign,
             Json::Of(Contains(json, json, [] { return false; })), builder);
}

}  // namespace

}  // namespace tenon::sqljson

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::sqljson::Check({data, size});
  return 0;
}
