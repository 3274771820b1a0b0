// Any path must parse or fail cleanly, print as a path that parses, and run within its bounds.
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "plugins/sqljson/document/parser.h"
#include "plugins/sqljson/path/evaluator.h"

namespace tenon::sqljson {
namespace {

int polls = 0;

// A session in UTC that drops its errors, and cancels a path that runs long.
constexpr tenon_session_api kSession = {
    .raise = [](tenon_session*, const tenon_report*) -> tenon_status { return TENON_FAILED; },
    .check_interrupt = [](tenon_session*) -> tenon_status {
      return ++polls > 4 ? TENON_FAILED : TENON_OK;
    },
    .setting = [](tenon_session*, const char*) { return "UTC"; },
    .settings_version = [](tenon_session*) -> uint64_t { return 1; },
    .time = [](tenon_session*, int32_t) -> int64_t { return 0; }};
constexpr tenon_function_api kFunctions = {
    .session = [](tenon_call*) -> tenon_session* { return nullptr; },
    .catch_row = [](tenon_call*, uint32_t) { return 0; }};
constexpr tenon_host kHost = {.session = &kSession, .functions = &kFunctions};

constexpr std::string_view kDocument =
    R"({"a": [1, -2.5, "3", null, true, [], {"a": "12:34:56+01"}], "b": "2020-02-29", "c": {"d": "2020-02-29 01:02:03"}})";

void Check(std::string_view text) {
  // The server hands over only valid UTF-8 without NUL.
  if (std::any_of(text.begin(), text.end(),
                  [](char c) { return static_cast<signed char>(c) <= 0; }))
    return;
  host = &kHost;
  polls = 0;
  Call call(nullptr);
  Evaluator evaluator;
  evaluator.AllowTimeZone();
  if (!evaluator.Load(call, text)) return;

  std::string printed;
  PrintPath(printed, evaluator.path());
  Path reread;
  const Fault fault = ParsePath(printed, reread);
  if (fault && std::string_view(fault.sqlstate) == sqlstate::kSyntaxError) __builtin_trap();

  Builder document;
  if (Parse(kDocument, &document).fault) __builtin_trap();
  if (!evaluator.Collect(call, document.json(), document.json()) && !call.stopped() &&
      !evaluator.fault())
    __builtin_trap();
}

}  // namespace

}  // namespace tenon::sqljson

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::sqljson::Check({data, size});
  return 0;
}
