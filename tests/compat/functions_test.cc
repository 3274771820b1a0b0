// Every function, operator, cast and system view of version 1 must stay, and any other must be a
// fallback, or it could clash with a plugin that is older than it.
#include <set>

#include "absl/strings/str_split.h"
#include "core/base/test_util.h"
#include "core/catalog/registry.h"
#include "core/engine/open_database.h"
#include "gtest/gtest.h"
#include "tests/support/test_server.h"

namespace tenon::test {
namespace {

std::string Identity(const Registry& registry, const Function& function) {
  if (function.Has(TENON_FN_VIRTUAL_TABLE)) return Cat(function.schema, '.', function.name);
  std::string types;
  for (const Parameter& parameter : function.parameters)
    Append(types, types.empty() ? "" : ",", registry.FindType(parameter.type)->name);
  return function.cast_context ? Cat(types, "::", function.name)
                               : Cat(function.name, '(', types, ')');
}

TEST(Functions, ThoseOfVersion1StayAndLaterOnesAreFallbacks) {
  const TestServer folders;
  const auto database =
      Database::Open({.data_dir = folders.data_dir(), .plugin_dir = folders.plugin_dir()});
  ASSERT_OK(database.status());
  const Registry& registry = RegistryOf(**database);

  const std::string listed = ReadFile("tests/compat/functions_v1.txt");
  std::set<std::string> frozen =
      absl::StrSplit(listed, absl::ByAnyChar(" \n"), absl::SkipWhitespace());
  for (const Function* function : registry.functions()) {
    const std::string identity = Identity(registry, *function);
    if (frozen.erase(identity) == 0 && !function->Has(TENON_FN_FALLBACK))
      ADD_FAILURE() << "new, and no fallback: " << identity;
  }
  for (const std::string& identity : frozen) ADD_FAILURE() << "gone: " << identity;
  EXPECT_OK((*database)->Close());
}

}  // namespace
}  // namespace tenon::test
