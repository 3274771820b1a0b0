#include "core/catalog/registry.h"

#include <string>

#include "core/base/test_util.h"

namespace tenon {
namespace {

tenon_status NeverRun(tenon_call*, void*, const Vector* const*, tenon_rows, Vector*) {
  return TENON_FAILED;
}

Registrations WithType(const std::string& name) {
  return {.types = {{.name = name, .sql_name = name}}};
}

Status Load(Registry& registry, Registrations added, const std::string& name,
            const std::string& signature) {
  added.functions.push_back(
      {{.name = name, .flags = TENON_FN_KEY_ORDER, .kernel = {NeverRun}}, signature});
  ASSIGN_OR_RETURN(auto contents, registry.Prepare(std::move(added)));
  registry.Publish(std::move(contents));
  return OkStatus();
}

TEST(Registry, ReadsNamesDefaultsAndVariadics) {
  Registry registry;
  ASSERT_OK(Load(registry, WithType("t"), "f",
                 "(t, mode t = 'a, b', other t = null, variadic t[]) -> anyarray"));
  const Ref<Type> type = registry.FindType("t");
  const Function& function = *registry.FindFunctions("f")[0];
  ASSERT_EQ(function.parameters.size(), 4U);
  EXPECT_EQ(function.parameters[1].name, "mode");
  EXPECT_EQ(function.parameters[1].default_text, "a, b");
  EXPECT_TRUE(function.parameters[2].has_default && !function.parameters[2].default_text);
  EXPECT_TRUE(function.variadic);
  EXPECT_EQ(registry.FindType(function.parameters[3].type)->element.oid, type->oid);
}

TEST(Registry, KnowsAComparisonByItsName) {
  Registry registry;
  ASSERT_OK(Load(registry, WithType("t"), "<=", "(t, t) -> t"));
  EXPECT_EQ(registry.FindFunctions("<=")[0]->comparison, KeyComparison::kLessOrEqual);
}

TEST(Registry, OidOfAPluginTypeDependsOnItsNameAlone) {
  Registry first;
  Registry second;
  ASSERT_OK(Load(first, WithType("other"), "f", "() -> other"));
  ASSERT_OK(Load(first, WithType("t"), "g", "() -> t"));
  ASSERT_OK(Load(second, WithType("t"), "g", "() -> t"));
  EXPECT_EQ(first.FindType("t")->oid, second.FindType("t")->oid);
}

TEST(Registry, FallbackGivesWayInEitherOrder) {
  const auto plugin = [](const char* name, uint32_t flags) {
    return Registrations{
        .plugin = name,
        .functions = {{{.name = "f", .flags = flags, .kernel = {NeverRun}}, "() -> void"}}};
  };
  for (const bool fallback_first : {true, false}) {
    Registry registry;
    const size_t before = registry.functions().size();
    for (const bool fallback : {fallback_first, !fallback_first}) {
      auto contents =
          registry.Prepare(fallback ? plugin("new", TENON_FN_FALLBACK) : plugin("old", 0));
      ASSERT_OK(contents.status());
      registry.Publish(*std::move(contents));
    }
    ASSERT_EQ(registry.FindFunctions("f").size(), 1U);
    EXPECT_EQ(registry.FindFunctions("f")[0]->plugin, "old");
    EXPECT_EQ(registry.functions().size(), before + 1);
    EXPECT_EQ(SqlStateOf(registry.Prepare(plugin("third", 0)).status()), "42723");
  }
}

TEST(Registry, RefusedLoadLeavesNothing) {
  Registry registry;
  ASSERT_OK(Load(registry, WithType("t"), "f", "(t) -> t"));
  EXPECT_EQ(SqlStateOf(Load(registry, WithType("u"), "f", "(t) -> u")), "42723");
  EXPECT_EQ(SqlStateOf(Load(registry, WithType("t"), "g", "(t) -> t")), "42710");
  for (const char* bad : {"(t) t", "(t -> t", "(nothing) -> t", "(t) -> setof t",
                          "(variadic any, t) -> t", "(t = 5) -> t"}) {
    EXPECT_EQ(SqlStateOf(Load(registry, WithType("u"), "g", bad)), "42P13") << bad;
  }
  EXPECT_EQ(registry.FindType("u"), nullptr);
  EXPECT_TRUE(registry.FindFunctions("g").empty());
}

}  // namespace
}  // namespace tenon
