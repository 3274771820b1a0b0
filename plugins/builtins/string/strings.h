// What text and bytea share: their order, and the functions that differ only in what they count.
#ifndef PLUGINS_BUILTINS_STRING_STRINGS_H_
#define PLUGINS_BUILTINS_STRING_STRINGS_H_

#include <compare>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "plugins/builtins/common/errors.h"
#include "plugins/builtins/common/group_buffer.h"
#include "plugins/builtins/string/find.h"
#include "plugins/builtins/string/utf8.h"
#include "tenon/call.h"

namespace tenon::builtins {

struct BytewiseOrdering {
  using Left = BytesRef;
  using Right = BytesRef;
  static std::weak_ordering Order(BytesRef a, BytesRef b) {
    const uint32_t a_prefix = __builtin_bswap32(Load<uint32_t>(a.small.data));
    const uint32_t b_prefix = __builtin_bswap32(Load<uint32_t>(b.small.data));
    return a_prefix != b_prefix ? a_prefix <=> b_prefix : View(a).compare(View(b)) <=> 0;
  }
  static bool Equal(BytesRef a, BytesRef b) { return SameBytes(a, b); }
};

inline std::string_view WithoutPadding(std::string_view text) {
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// A result of `size` bytes, which `fill` writes.
template <typename Fill>
Bytes BuildBytes(Call& call, size_t size, Fill fill) {
  if (size <= kInlineBytes) {
    Bytes small{};
    small.small.size = static_cast<uint32_t>(size);
    fill(small.small.data);
    return small;
  }
  char* memory = CheckSize(call, size) ? call.Allocate(size) : nullptr;
  if (memory == nullptr) return {};
  fill(memory);
  return MakeBytes({memory, size});
}

inline Bytes Joined(Call& call, std::initializer_list<std::string_view> parts) {
  size_t size = 0;
  for (const std::string_view part : parts) size += part.size();
  return BuildBytes(call, size, [&](char* out) {
    for (const std::string_view part : parts) out += part.copy(out, part.size());
  });
}

inline Bytes Concatenate(Call& call, std::string_view a, std::string_view b) {
  return Joined(call, {a, b});
}

inline int32_t OctetLength(BytesRef value) { return static_cast<int32_t>(value.small.size); }
inline int32_t BitLength(Call& call, BytesRef value) {
  if (value.small.size > INT32_MAX / 8) return OutOfRange(call, "integer");
  return OctetLength(value) * 8;
}

enum class Unit { kByte, kCharacter };

// Positions count from 1.
template <Unit kUnit>
struct Sequence {
  static constexpr bool kBytes = kUnit == Unit::kByte;

  static int32_t Length(std::string_view text) {
    return kBytes ? static_cast<int32_t>(text.size()) : CharacterCount(text);
  }
  static size_t Offset(std::string_view text, int64_t count) {
    return kBytes ? std::clamp<int64_t>(count, 0, std::ssize(text)) : CharacterOffset(text, count);
  }
  static std::string_view Take(std::string_view text, int64_t count) {
    return text.substr(0, Offset(text, count));
  }
  static std::string_view Drop(std::string_view text, int64_t count) {
    return text.substr(Offset(text, count));
  }
  static std::string_view Last(std::string_view text) {
    size_t start = text.size() - 1;
    while (!kBytes && IsContinuation(text[start])) --start;
    return text.substr(start);
  }

  static Bytes Suffix(std::string_view text, int32_t start) {
    return MakeBytes(Drop(text, int64_t{start} - 1));
  }
  static Bytes Substring(Call& call, std::string_view text, int32_t start, int32_t length) {
    if (length < 0)
      return call.Fail(sqlstate::kSubstringError, "negative substring length not allowed");
    const int64_t skipped = int64_t{start} - 1;
    return MakeBytes(Take(Drop(text, skipped), length + std::min<int64_t>(skipped, 0)));
  }
  static int32_t Position(std::string_view text, std::string_view part) {
    const size_t found = Find(text, part);
    return found == std::string_view::npos ? 0 : Length(text.substr(0, found)) + 1;
  }
  static Bytes OverlayFor(Call& call, std::string_view text, std::string_view part, int32_t start,
                          int32_t length) {
    if (start <= 0)
      return call.Fail(sqlstate::kSubstringError, "negative substring length not allowed");
    if (int64_t{start} + length > INT32_MAX) return OutOfRange(call, "integer");
    return Joined(call, {Take(text, start - 1), part, Drop(text, int64_t{start} - 1 + length)});
  }
  static Bytes Overlay(Call& call, std::string_view text, std::string_view part, int32_t start) {
    return OverlayFor(call, text, part, start, Length(part));
  }
  static Bytes Reverse(Call& call, std::string_view text) {
    return BuildBytes(call, text.size(), [&](char* out) {
      while (!text.empty()) {
        const std::string_view last = Last(text);
        out += last.copy(out, last.size());
        text.remove_suffix(last.size());
      }
    });
  }

  template <bool kLeft, bool kRight>
  static Bytes Trim(Call& call, std::string_view text, std::string_view set) {
    const auto trims = [&](std::string_view unit) {
      return set.find(unit) != std::string_view::npos &&
             (set.size() < 256 || call.CheckInterrupt());
    };
    while (kLeft && !text.empty() && trims(Take(text, 1))) text = Drop(text, 1);
    while (kRight && !text.empty() && trims(Last(text))) text.remove_suffix(Last(text).size());
    return MakeBytes(text);
  }
};

// The group of string_agg.
struct JoinedStrings {
  void Add(Call& call, std::optional<std::string_view> value,
           std::optional<std::string_view> delimiter) {
    if (!value || (seen && delimiter && !joined.Append(call, *delimiter))) return;
    joined.Append(call, *value);
    seen = true;
  }
  Bytes Finish(Call& call) const {
    if (!seen) return call.Null();
    return call.Copy(joined.view());
  }

  GroupBuffer joined;
  bool seen;
};

}  // namespace tenon::builtins

#endif  // PLUGINS_BUILTINS_STRING_STRINGS_H_
