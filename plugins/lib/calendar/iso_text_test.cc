#include "plugins/lib/calendar/iso_text.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "plugins/lib/calendar/parse.h"

namespace tenon::calendar {
namespace {

// A space in front keeps a text from the short way.
TEST(IsoText, AgreesWithTheGeneralParser) {
  Context context;
  ASSERT_FALSE(context.SetTimeZone("America/New_York"));
  const std::string samples[] = {"2024-03-10 02:30:59", "1999-12-31T23:59:00.123456Z",
                                 "0001-02-28 00:00:00.5-15:59", "2023-11-05 01:30:00+02"};
  constexpr std::string_view kCharacters = "0123456789-+:.TZ ";
  std::mt19937 random(1);
  int taken = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string text = samples[i % std::size(samples)];
    for (int edits = i / 4 % 3; edits > 0; --edits)
      text[random() % text.size()] = kCharacters[random() % kCharacters.size()];
    if (!ParseIsoInstant(text)) continue;
    ++taken;
    for (const auto parse : {ParseTimestamp, ParseTimestampTz}) {
      const std::string padded = ' ' + text;
      const Checked<Timestamp> general = parse(padded, context);
      ASSERT_FALSE(general.fault) << text;
      ASSERT_EQ(parse(text, context).value, general.value) << text;
    }
  }
  EXPECT_GT(taken, 7000);
}

}  // namespace
}  // namespace tenon::calendar
