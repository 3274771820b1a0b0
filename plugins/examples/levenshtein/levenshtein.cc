// A scalar function: the edit distance between two texts.
#include <tenon/plugin.h>

#include <algorithm>
#include <numeric>
#include <string_view>
#include <vector>

namespace {

// Each character's UTF-8 bytes as one number, which is enough to compare them.
std::vector<uint32_t> Characters(std::string_view text) {
  std::vector<uint32_t> characters;
  for (const unsigned char byte : text) {
    if ((byte & 0xc0) != 0x80) characters.push_back(0);
    characters.back() = characters.back() << 8 | byte;
  }
  return characters;
}

int32_t Levenshtein(tenon::Call& call, std::string_view from, std::string_view to) {
  const std::vector<uint32_t> target = Characters(to);
  // costs[n] turns what has been read of `from` into the first n characters of `to`.
  std::vector<int32_t> costs(target.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const uint32_t character : Characters(from)) {
    if (!call.CheckInterrupt()) return 0;  // The work is quadratic.
    int32_t diagonal = costs[0]++;
    for (size_t n = 1; n < costs.size(); ++n) {
      const int32_t replaced = diagonal + (character == target[n - 1] ? 0 : 1);
      diagonal = costs[n];
      costs[n] = std::min({replaced, costs[n] + 1, costs[n - 1] + 1});
    }
  }
  return costs.back();
}

constexpr tenon::ScalarRow kFunctions[] = {
    {"levenshtein", "(text, text) -> int4", tenon::kImmutable, tenon::Kernel<Levenshtein>},
};

void Init(tenon::Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace

TENON_PLUGIN(Init, .name = "levenshtein", .version = "1.0",
             .description = "An example: the edit distance between two texts")
