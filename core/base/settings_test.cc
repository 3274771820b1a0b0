#include "core/base/settings.h"

#include "core/base/test_util.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

constexpr auto kLocal = Settings::Lifetime::kTransaction;

TEST(Settings, ConvertsUnits) {
  Settings settings;
  ASSERT_OK(settings.Set("WORK_MEM", "1.5 MB"));
  EXPECT_EQ(settings.work_mem_kb, 1536);
  EXPECT_EQ(*settings.Show("work_mem"), "1536kB");
  ASSERT_OK(settings.Set("statement_timeout", "120000"));
  EXPECT_EQ(*settings.Show("statement_timeout"), "2min");
}

TEST(Settings, RefusesWithTheRightSqlState) {
  Settings settings;
  EXPECT_EQ(SqlStateOf(settings.Set("nonesuch", "1")), "42704");
  EXPECT_EQ(SqlStateOf(settings.Set("work_mem", "1")), "22023");
  EXPECT_EQ(SqlStateOf(settings.Set("work_mem", "5 s")), "22023");
  EXPECT_EQ(SqlStateOf(settings.Set("shared_buffers", "2MB")), "55P02");
  EXPECT_EQ(SqlStateOf(settings.Set("default_transaction_isolation", "serializable")), "0A000");
  settings.set_superuser(false);
  EXPECT_EQ(SqlStateOf(settings.Set("deadlock_timeout", "2s")), "42501");
}

TEST(Settings, LocalValueEndsWithTheTransaction) {
  Settings settings;
  ASSERT_OK(settings.Set("extra_float_digits", "2"));
  ASSERT_OK(settings.Set("extra_float_digits", "3", kLocal));
  EXPECT_EQ(settings.extra_float_digits, 3);
  settings.Commit();
  EXPECT_EQ(settings.extra_float_digits, 2);
}

TEST(Settings, RollsBackToAMark) {
  Settings settings;
  ASSERT_OK(settings.Set("app.mode", "a", kLocal));
  const size_t mark = settings.Mark();
  ASSERT_OK(settings.Set("app.mode", "b"));
  settings.RollbackTo(mark);
  EXPECT_EQ(settings.Get("app.mode"), "a");
  settings.Commit();
  EXPECT_EQ(settings.Get("app.mode"), "");
}

TEST(Settings, FingerprintFollowsPlannerSettingsAlone) {
  Settings settings;
  const uint64_t initial = settings.plan_fingerprint();
  ASSERT_OK(settings.Set("lock_timeout", "1s"));
  EXPECT_EQ(settings.plan_fingerprint(), initial);
  ASSERT_OK(settings.Set("enable_sort", "false"));
  EXPECT_NE(settings.plan_fingerprint(), initial);
  settings.ResetAll();
  EXPECT_EQ(settings.plan_fingerprint(), initial);
}

TEST(Settings, DateStyleKeepsWhatIsLeftOut) {
  Settings settings;
  ASSERT_OK(settings.Set("datestyle", "euro"));
  ASSERT_OK(settings.Set("datestyle", "sql"));
  EXPECT_EQ(settings.date_style, "SQL, DMY");
  EXPECT_EQ(SqlStateOf(settings.Set("datestyle", "iso, sql")), "22023");
}

TEST(SettingRegistry, DefinitionAdoptsAnEarlierDefault) {
  SettingRegistry registry;
  ASSERT_OK(registry.SetDefault("demo.size", "2kB"));
  const SettingDefinition size{.name = "demo.size",
                               .type = SettingType::kInteger,
                               .default_value = "1",
                               .unit = SettingUnit::kKilobytes,
                               .maximum = 10};
  ASSERT_OK(registry.Define(size));
  EXPECT_EQ(Settings(registry).Get("demo.size"), "2");
  EXPECT_EQ(SqlStateOf(registry.Define(size)), "42710");
}

}  // namespace
}  // namespace tenon
