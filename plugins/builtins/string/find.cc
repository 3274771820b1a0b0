#include "plugins/builtins/string/find.h"

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "tenon/vector.h"

namespace tenon::builtins {
namespace {

constexpr size_t kNotFound = std::string_view::npos;
constexpr size_t kBlock = 16;
// The C library's search is linear, but starts by building a table that only long texts repay.
constexpr size_t kMostQuickBytes = 512;

// A bit for each of `count` bytes, at most a block, that is `wanted`.
uint32_t Matches(const char* bytes, size_t count, char wanted) {
#if defined(__SSE2__)
  if (count == kBlock)
    return _mm_movemask_epi8(_mm_cmpeq_epi8(Load<__m128i>(bytes), _mm_set1_epi8(wanted)));
#endif
  uint32_t bits = 0;
  for (size_t i = 0; i < count; ++i) bits |= (bytes[i] == wanted ? 1U : 0U) << i;
  return bits;
}

}  // namespace

size_t Find(std::string_view text, std::string_view part, size_t from) {
  if (part.size() > text.size() - from) return kNotFound;
  if (part.empty()) return from;
  if (text.size() - from > kMostQuickBytes) {
    const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
    return found == nullptr ? kNotFound : static_cast<const char*>(found) - text.data();
  }
  // Only the places where the first, the middle and the last byte agree are compared.
  const size_t places = text.size() - part.size() + 1;
  const size_t count = std::min(places, kBlock);
  for (size_t next = from; next < places; next += kBlock) {
    const size_t start = std::min(next, places - count);  // The last block overlaps.
    const char* const block = text.data() + start;
    const auto agreeing = [&](size_t i) { return Matches(block + i, count, part[i]); };
    uint32_t bits = agreeing(0) & agreeing(part.size() / 2) & agreeing(part.size() - 1);
    for (bits >>= next - start; bits != 0; bits &= bits - 1) {
      const size_t place = next + std::countr_zero(bits);
      if (std::memcmp(text.data() + place, part.data(), part.size()) == 0) return place;
    }
  }
  return kNotFound;
}

}  // namespace tenon::builtins
