// The calendar against Abseil's, and text forms against their own inverses, on seeded values.
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

#include "absl/time/civil_time.h"
#include "gtest/gtest.h"
#include "plugins/lib/calendar/convert.h"
#include "plugins/lib/calendar/interval.h"
#include "plugins/lib/calendar/parse.h"
#include "plugins/lib/calendar/pattern.h"
#include "plugins/lib/calendar/print.h"

namespace tenon::calendar {
namespace {

Context In(std::string_view zone) {
  Context context;
  EXPECT_FALSE(context.SetTimeZone(zone)) << zone;
  return context;
}

// The timestamptz in ISO style, or the SQLSTATE.
std::string Shown(std::string_view text, const Context& context) {
  const Checked<Timestamp> at = ParseTimestampTz(text, context);
  if (at.fault) return at.fault.sqlstate;
  std::string out;
  PrintTimestampTz(out, at.value, context);
  return out;
}

TEST(Civil, AgreesWithAbseil) {
  std::mt19937 random(1);
  for (int i = 0; i < 5000; ++i) {
    const int64_t days = static_cast<int64_t>(random() % 6'000'000) - kEpochJulianDay;
    const absl::CivilDay expected = absl::CivilDay(2000, 1, 1) + days;
    const CivilDay day = CivilOf(days);
    ASSERT_EQ(absl::CivilDay(day.year, day.month, day.day), expected);
    ASSERT_EQ(DaysOf(day), days);
    ASSERT_EQ(IsoWeekday(days), static_cast<int>(absl::GetWeekday(expected)) + 1);
    ASSERT_EQ(DayOfYear(days), absl::GetYearDay(expected));
  }
}

TEST(Timestamps, EveryStyleReadsBack) {
  std::mt19937_64 random(2);
  for (const char* style : {"ISO, MDY", "SQL, MDY", "SQL, DMY", "Postgres, DMY", "German, DMY"}) {
    Context context = In("America/New_York");
    context.SetDateStyle(style);
    for (int i = 0; i < 200; ++i) {
      const Timestamp at = static_cast<int64_t>(random() % (1'500'000 * kDay)) - 1'000'000 * kDay;
      std::string text;
      PrintTimestampTz(text, at, context);
      ASSERT_EQ(ParseTimestampTz(text, context).value, at) << text;
    }
  }
}

TEST(Timestamps, SkippedAndRepeatedLocalTimes) {
  const Context context = In("america/new_york");
  EXPECT_EQ(Shown("2018-03-11 02:30", context), "2018-03-11 03:30:00-04");
  EXPECT_EQ(Shown("2018-11-04 01:30", context), "2018-11-04 01:30:00-05");
  EXPECT_EQ(Shown("2018-11-04 01:30 EDT", context), "2018-11-04 01:30:00-04");
}

TEST(Timestamps, AnAbbreviationMeansWhatItDidThen) {
  EXPECT_EQ(Shown("2012-01-01 12:00 MSK", In("UTC")), "2012-01-01 08:00:00+00");
  EXPECT_EQ(Shown("2016-01-01 12:00 MSK", In("UTC")), "2016-01-01 09:00:00+00");
}

TEST(Timestamps, BadInputHasItsSqlState) {
  const Context context;
  EXPECT_EQ(Shown("2021-02-29", context), "22008");
  EXPECT_EQ(Shown("2021-02", context), "22007");
  EXPECT_EQ(Shown("2021-02-01 00:00+16", context), "22009");
  EXPECT_EQ(Shown("2021-02-01 00:00 Mars/Olympus", context), "22023");
  EXPECT_EQ(Shown(std::string(1000, '1'), context), "22007");
}

TEST(Zones, PosixRulesMatchTheDatabase) {
  const Context rules = In("AAA-1BBB,M3.5.0,M10.5.0/3");
  const Context berlin = In("Europe/Berlin");
  for (Timestamp at = 0; at < 800 * kDay; at += 7 * kHour)
    ASSERT_EQ(rules.zone.At(at).offset, berlin.zone.At(at).offset) << at;
}

TEST(Zones, OnlyTheDatabasesOwnNamesAreFound) {
  for (const char* name : {"Europe/../UTC", "Europe", "Europe/", "zone.tab"})
    EXPECT_FALSE(Zone::Find(name)) << name;
}

TEST(Intervals, EveryStyleReadsBack) {
  std::mt19937_64 random(3);
  const auto part = [&](int64_t limit) {
    return random() % 3 == 0 ? 0 : static_cast<int64_t>(random() % (2 * limit)) - limit;
  };
  for (int i = 0; i < 2000; ++i) {
    const Interval span = {part(10 * kDay), static_cast<int32_t>(part(100)),
                           static_cast<int32_t>(part(100))};
    const auto style = static_cast<IntervalStyle>(i % 4);
    std::string text;
    PrintInterval(text, span, style);
    const Checked<Interval> read = ParseInterval(text, -1, style);
    ASSERT_TRUE(!read.fault && read.value == span) << text;
  }
}

TEST(Intervals, ADayKeepsTheWallClockAndHoursDoNot) {
  const Context context = In("Europe/Paris");
  const Timestamp noon = ParseTimestampTz("2024-03-30 12:00", context).value;
  EXPECT_EQ(AddInterval(noon, {0, 1, 0}, &context.zone).value - noon, 23 * kHour);
  EXPECT_EQ(AddInterval(noon, {kDay, 0, 0}, &context.zone).value - noon, kDay);
}

TEST(Patterns, ScanningUndoesFormatting) {
  std::mt19937_64 random(4);
  for (const char* text : {"YYYYMMDDHH24MISSUS", "FMDay, DDth Month Y,YYY HH12:MI:SS.FF6 a.m.",
                           "IYYY-IW-ID SSSS.US", "J HH24 MI SS US"}) {
    Pattern pattern;
    ASSERT_FALSE(CompilePattern(text, false, pattern));
    for (int i = 0; i < 200; ++i) {
      const Timestamp at = static_cast<int64_t>(random() % (200'000 * kDay)) - 100'000 * kDay;
      std::string out;
      FormatTimestamp(out, pattern, at, nullptr);
      const Scanned read = ScanPattern(out, pattern, false, Zone()).value;
      ASSERT_EQ(read.days * kDay + read.time, at) << out;
    }
  }
}

}  // namespace

}  // namespace tenon::calendar
