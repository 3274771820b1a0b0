#include "plugins/builtins/string/find.h"

#include <gtest/gtest.h>

#include <random>
#include <string>

namespace tenon::builtins {
namespace {

TEST(Find, AgreesWithTheStandardLibrary) {
  std::mt19937 random(5);
  const auto letters = [&](size_t count) {
    std::string text(count, 'a');
    for (char& letter : text) letter = static_cast<char>('a' + random() % 3);
    return text;
  };
  for (int round = 0; round < 20000; ++round) {
    const std::string text = letters(random() % (round % 50 == 0 ? 900 : 70));
    const std::string part = letters(random() % 6);
    const size_t from = random() % (text.size() + 1);
    ASSERT_EQ(Find(text, part, from), text.find(part, from)) << text << ' ' << part << ' ' << from;
  }
}

}  // namespace
}  // namespace tenon::builtins
