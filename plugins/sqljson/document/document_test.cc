// Seeded documents go through both parsers, the builder, both views and the printer.
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <utility>

#include "gtest/gtest.h"
#include "plugins/sqljson/document/path_edit.h"
#include "plugins/sqljson/document/printer.h"
#include "plugins/sqljson/document/simd_parser.h"
#include "plugins/sqljson/document/text_json.h"

namespace tenon::sqljson {
namespace {

std::string Stored(std::string_view text) {
  Builder builder;
  const Fault fault = Parse(text, &builder).fault;
  EXPECT_FALSE(fault) << text;
  return std::string(fault ? Json().bytes() : builder.json().bytes());
}

std::string Printed(std::string_view stored) {
  std::string text;
  Print(text, Json(stored));
  return text;
}

std::string RandomDocument(std::mt19937& random, int depth) {
  constexpr std::string_view kScalars[] = {"null",
                                           "true",
                                           "false",
                                           "0",
                                           "-1.50",
                                           "1e3",
                                           "123456789012345678901234567890.5",
                                           "\"\"",
                                           "\"]\\\",\"",
                                           "\"\\u00e9\\ud83d\\ude00\\n\""};
  if (depth == 0 || random() % 4 == 0) return std::string(kScalars[random() % std::size(kScalars)]);
  const bool is_object = random() % 2 == 0;
  std::string text = is_object ? "{" : "[ ";
  for (size_t i = 0, count = random() % 12; i < count; ++i) {
    if (i > 0) text += ", ";
    if (is_object) text += "\"k" + std::to_string(random() % 30) + "\" :";
    text += RandomDocument(random, depth - 1);
  }
  return text + (is_object ? "}" : "\n]");
}

TEST(Parsers, AgreeOnDocumentsAndOnDamagedOnes) {
  std::mt19937 random(1);
  SimdParser simd;
  for (int i = 0; i < 1500; ++i) {
    std::string text = RandomDocument(random, 2);
    if (i % 3 != 0) text[random() % text.size()] = "[]{},:\"\\0e- x"[random() % 13];
    Builder plain;
    Builder fast;
    const bool failed = static_cast<bool>(Parse(text, &plain).fault);
    ASSERT_EQ(static_cast<bool>(simd.Build(text, fast).fault), failed) << text;
    ASSERT_EQ(static_cast<bool>(simd.Check(text).fault),
              static_cast<bool>(Parse(text, nullptr).fault))
        << text;
    ASSERT_TRUE(failed || fast.json().bytes() == plain.json().bytes()) << text;
  }
}

TEST(Parsers, SayWhereTextGoesWrong) {
  const ParseResult result = Parse("[1, tru]", nullptr);
  EXPECT_EQ(result.offset, 4);
  EXPECT_EQ(result.fault.Text(), "Expected JSON value, but found \"tru\".");
}

TEST(Parsers, LimitTheDepth) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_EQ(Printed(Stored(nested(kMaxDepth))), nested(kMaxDepth));
  EXPECT_STREQ(SimdParser().Check(nested(kMaxDepth + 1)).fault.sqlstate, "54001");

  Builder builder;
  builder.Begin(Kind::kArray);
  builder.Value(Json(Stored(nested(kMaxDepth))));
  EXPECT_STREQ(builder.fault().sqlstate, "54001");
}

TEST(Jsonb, PrintsInCanonicalForm) {
  EXPECT_EQ(Printed(Stored(R"({"bb":1.0,"c":[1e2,"\u001f"],"bb":1.50})")),
            R"({"c": [100, "\u001f"], "bb": 1.50})");
}

TEST(Jsonb, BothViewsFindTheSameParts) {
  std::mt19937 random(2);
  for (int i = 0; i < 150; ++i) {
    const std::string text = RandomDocument(random, 3);
    const std::string stored = Stored(text);
    ASSERT_EQ(Stored(Printed(stored)), stored);
    const Json binary(stored);
    const TextJson textual(text);
    ASSERT_EQ(binary.kind(), textual.kind());
    for (uint32_t n = 0; n < 30; n += 3) {
      const std::optional<Json> a = binary.Find("k" + std::to_string(n));
      const std::optional<TextJson> b = textual.Find("k" + std::to_string(n));
      ASSERT_EQ(a ? a->bytes() : "", b ? Stored(b->bytes()) : "");
      if (binary.is(Kind::kArray) && n < binary.size())
        ASSERT_EQ(binary[n].bytes(), Stored(textual[n].bytes()));
    }
  }
}

TEST(Jsonb, WideOffsets) {
  const std::string stored = Stored(R"({"a": ")" + std::string(70000, 'x') + R"(", "b": 7})");
  EXPECT_EQ(Printed(Json(stored).Find("b").value_or(Json()).bytes()), "7");
}

TEST(Jsonb, DamagedBytesStillPrintAsJson) {
  std::mt19937 random(3);
  for (int i = 0; i < 1000; ++i) {
    std::string stored = Stored(RandomDocument(random, 2));
    stored[random() % stored.size()] = static_cast<char>(random());
    if (stored.find_first_of("\xfd\xfe\xff") != std::string::npos) continue;  // Infinite numbers.
    ASSERT_FALSE(Parse(Printed(stored), nullptr).fault) << Printed(stored);
  }
}

TEST(Jsonb, KeysHavePostgresOrder) {
  const auto key = [](std::string_view text) {
    std::string out;
    AppendKey(out, Json(Stored(text)));
    return out;
  };
  std::string last;
  for (const char* text : {"[]", "null", "\"a\"", "\"ab\"", "-1", "2", "false", "true", "[9]",
                           "[[]]", "[1, 1]", "{}", R"({"aa": 1})", R"({"b": 0})"}) {
    EXPECT_LT(std::exchange(last, key(text)), key(text)) << text;
  }
  EXPECT_EQ(key("[1.0]"), key("[1]"));
}

TEST(PathEdit, AssignmentCreatesWhatIsMissing) {
  Builder out;
  EditAtPath(Json(Stored(R"({"a": [1]})")), {"a", "2", "b", "1"}, Change::kAssign, Json::Of(true),
             out);
  EXPECT_EQ(Printed(out.json().bytes()), R"({"a": [1, null, {"b": [null, true]}]})");
  EditAtPath(Json::Of(Kind::kArray), {"2000000000"}, Change::kAssign, Json(), out.Reset());
  EXPECT_STREQ(out.fault().sqlstate, "54000");
}

}  // namespace

}  // namespace tenon::sqljson
