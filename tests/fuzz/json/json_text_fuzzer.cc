// Both parsers must agree on any UTF-8 text, and what they accept must print and read back.
#include <string>
#include <string_view>

#include "plugins/sqljson/document/printer.h"
#include "plugins/sqljson/document/simd_parser.h"
#include "plugins/sqljson/document/text_json.h"

namespace tenon::sqljson {
namespace {

void Require(bool condition) {
  if (!condition) __builtin_trap();
}

void Check(std::string_view text) {
  static auto& simd = *new SimdParser;
  Builder plain;
  Builder fast;
  Require(!simd.Check(text).fault == !Parse(text, nullptr).fault);
  const bool valid = !Parse(text, &plain).fault;
  Require(!simd.Build(text, fast).fault == valid);
  if (!valid) return;
  const Json json = plain.json();
  Require(fast.json().bytes() == json.bytes());
  Require(TextJson(text).kind() == json.kind());
  Require(!json.is(Kind::kArray) || TextJson(text).size() == json.size());
  std::string printed;
  Require(!Parse(json.Text(printed), &fast.Reset()).fault && fast.json().bytes() == json.bytes());
}

}  // namespace

}  // namespace tenon::sqljson

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::sqljson::Check({data, size});
  return 0;
}
