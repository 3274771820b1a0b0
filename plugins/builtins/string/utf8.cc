#include "plugins/builtins/string/utf8.h"

#include <utf8proc.h>

#include <array>

#include "plugins/builtins/common/ascii.h"

namespace tenon::builtins {
namespace {

// The size of the first character; negative if it is malformed.
ptrdiff_t Decode(std::string_view bytes, int32_t& code_point) {
  return utf8proc_iterate(reinterpret_cast<const uint8_t*>(bytes.data()), std::ssize(bytes),
                          &code_point);
}

// utf8proc gives the sharp s a capital, which Unicode's simple mapping does not.
int32_t UpperCodePoint(int32_t code_point) {
  return code_point == 0xDF ? code_point : utf8proc_toupper(code_point);
}

// The Turkish dotted and dotless i fold to themselves.
int32_t FoldCodePoint(int32_t code_point) {
  if (code_point == 0x130 || code_point == 0x131) return code_point;
  return utf8proc_tolower(UpperCodePoint(code_point));
}

bool IsAlphanumeric(int32_t code_point) {
  const utf8proc_category_t category = utf8proc_category(code_point);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
         category == UTF8PROC_CATEGORY_NL || (code_point >= '0' && code_point <= '9');
}

template <bool kLower, int32_t (*Map)(int32_t)>
std::string MapCase(std::string_view text) {
  std::string out;
  if (IsAscii(text)) {
    out.resize(text.size());
    ChangeAsciiCase(text, kLower, out.data());
  } else {
    while (!text.empty()) AppendCodePoint(out, Map(ConsumeCodePoint(text)));
  }
  return out;
}

}  // namespace

int32_t ConsumeCodePoint(std::string_view& text) {
  int32_t code_point = 0;
  text.remove_prefix(std::max<ptrdiff_t>(Decode(text, code_point), 1));
  return code_point;
}

void AppendCodePoint(std::string& out, int32_t code_point) {
  std::array<uint8_t, 4> bytes;
  out.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code_point, bytes.data()));
}

bool CheckText(Call& call, std::string_view bytes) {
  if (IsAscii(bytes) && bytes.find('\0') == std::string_view::npos) return true;
  while (!bytes.empty()) {
    int32_t code_point = 0;
    const ptrdiff_t size = Decode(bytes, code_point);
    if (size < 0 || code_point == 0) {
      return call.Fail(sqlstate::kCharacterNotInRepertoire,
                       "invalid byte sequence for encoding \"UTF8\": 0x",
                       kHexDigits[bytes[0] >> 4 & 0xF], kHexDigits[bytes[0] & 0xF]);
    }
    bytes.remove_prefix(size);
  }
  return true;
}

void ChangeAsciiCase(std::string_view text, bool lower, char* out) {
  using Block [[gnu::vector_size(16)]] = uint8_t;
  if (text.size() < sizeof(Block)) {
    for (const char c : text) *out++ = lower ? ToLower(c) : ToUpper(c);
    return;
  }
  const uint8_t first = lower ? 'A' : 'a';
  for (size_t next = 0; next < text.size(); next += sizeof(Block)) {
    const size_t start = std::min(next, text.size() - sizeof(Block));  // The last one overlaps.
    const auto bytes = Load<Block>(text.data() + start);
    Store(out + start, bytes ^ ((bytes - first < 26) & 32));
  }
}

std::string Lowercase(std::string_view text) { return MapCase<true, utf8proc_tolower>(text); }

std::string Uppercase(std::string_view text) { return MapCase<false, UpperCodePoint>(text); }

std::string CaseFolded(std::string_view text) { return MapCase<true, FoldCodePoint>(text); }

bool IsAssigned(std::string_view text) {
  while (!text.empty()) {
    if (utf8proc_category(ConsumeCodePoint(text)) == UTF8PROC_CATEGORY_CN) return false;
  }
  return true;
}

std::string Capitalized(std::string_view text) {
  std::string out;
  for (bool in_word = false; !text.empty();) {
    const int32_t code_point = ConsumeCodePoint(text);
    AppendCodePoint(out, in_word ? utf8proc_tolower(code_point) : UpperCodePoint(code_point));
    in_word = IsAlphanumeric(code_point);
  }
  return out;
}

}  // namespace tenon::builtins
