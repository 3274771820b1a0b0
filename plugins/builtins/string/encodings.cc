// encode and decode, and conversion between character sets.
#include "plugins/builtins/string/encodings.h"

#include <optional>

#include "plugins/builtins/common/ascii.h"
#include "plugins/builtins/string/strings.h"
#include "plugins/builtins/topics.h"

namespace tenon::builtins {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

bool IsIgnored(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }

std::string EncodeBase64(std::string_view bytes) {
  constexpr size_t kBytesPerLine = 57;
  std::string out;
  for (size_t i = 0; i < bytes.size(); i += 3) {
    const size_t count = std::min<size_t>(bytes.size() - i, 3);
    uint32_t bits = 0;
    for (size_t j = 0; j < count; ++j) bits |= static_cast<uint8_t>(bytes[i + j]) << (16 - 8 * j);
    for (size_t j = 0; j < 4; ++j)
      out += j <= count ? kBase64Digits[bits >> (18 - 6 * j) & 63] : '=';
    if ((i + count) % kBytesPerLine == 0) out += '\n';
  }
  return out;
}

std::string DecodeBase64(Call& call, std::string_view text) {
  std::string out;
  uint32_t bits = 0;
  int digits = 0;
  int group_bytes = 3;  // Fewer once padding has begun.
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (IsIgnored(c)) continue;
    if (c == '=' && group_bytes == 3) {
      if (digits < 2) return BadParameter(call, "unexpected \"=\" while decoding base64 sequence");
      group_bytes = digits - 1;
    }
    const size_t value = c == '=' ? 0 : kBase64Digits.find(c);
    if (value == std::string_view::npos) {
      return BadParameter(call, Cat("invalid symbol ", Quoted(FirstCharacter(text)),
                                    " found while decoding base64 sequence"));
    }
    bits = bits << 6 | static_cast<uint32_t>(value);
    if (++digits < 4) continue;
    for (int i = 0; i < group_bytes; ++i) out += static_cast<char>(bits >> (16 - 8 * i));
    digits = 0;
  }
  if (digits != 0) return BadParameter(call, "invalid base64 end sequence");
  return out;
}

Bytes Encode(Call& call, std::string_view bytes, std::string_view format) {
  if (EqualsIgnoringCase(format, "hex")) {
    return BuildBytes(call, 2 * bytes.size(), [&](char* out) { WriteHex(bytes, out); });
  }
  if (EqualsIgnoringCase(format, "base64")) return call.Copy(EncodeBase64(bytes));
  if (EqualsIgnoringCase(format, "escape")) return call.Copy(EncodeEscaped(bytes, false));
  return BadParameter(call, Cat("unrecognized encoding: ", Quoted(format)));
}

std::string Decode(Call& call, std::string_view text, std::string_view format) {
  if (EqualsIgnoringCase(format, "hex")) return DecodeHex(call, text);
  if (EqualsIgnoringCase(format, "base64")) return DecodeBase64(call, text);
  if (EqualsIgnoringCase(format, "escape")) return DecodeEscaped(call, text);
  return BadParameter(call, Cat("unrecognized encoding: ", Quoted(format)));
}

// Whether a character set is Latin-1 rather than the server's own. Fails for any other.
bool IsLatin1(Call& call, std::string_view character_set) {
  std::string name = Lowercase(character_set);
  std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
  if (name == "utf8" || name == "unicode" || name == "sqlascii") return false;
  if (name == "latin1" || name == "iso88591") return true;
  return call.Fail(sqlstate::kFeatureNotSupported, "encoding ", Quoted(character_set),
                   " is not supported");
}

std::string ConvertFrom(Call& call, std::string_view bytes, std::string_view character_set) {
  std::string text;
  if (IsLatin1(call, character_set)) {
    for (const char byte : bytes) AppendCodePoint(text, static_cast<uint8_t>(byte));
  } else {
    text = bytes;
  }
  if (!call.failed()) CheckText(call, text);
  return text;
}

std::string ConvertTo(Call& call, std::string_view text, std::string_view character_set) {
  if (!IsLatin1(call, character_set)) return std::string(text);
  std::string bytes;
  while (!text.empty()) {
    const std::string_view character = FirstCharacter(text);
    const int32_t code_point = ConsumeCodePoint(text);
    if (code_point > UINT8_MAX) {
      return call.Fail(sqlstate::kUntranslatableCharacter, "character ", Quoted(character),
                       " has no equivalent in encoding \"LATIN1\"");
    }
    bytes += static_cast<char>(code_point);
  }
  return bytes;
}

std::string Convert(Call& call, std::string_view bytes, std::string_view from,
                    std::string_view to) {
  const std::string text = ConvertFrom(call, bytes, from);
  return call.failed() ? text : ConvertTo(call, text, to);
}

int32_t LengthIn(Call& call, std::string_view bytes, std::string_view character_set) {
  const std::string text = ConvertFrom(call, bytes, character_set);
  return call.failed() ? 0 : CharacterCount(text);
}

constexpr ScalarRow kFunctions[] = {
    {"length", "(bytea, name) -> int4", kStable, Kernel<LengthIn>},
    {"encode", "(bytea, text) -> text", kImmutable, Kernel<Encode>},
    {"decode", "(text, text) -> bytea", kImmutable, Kernel<Decode>},
    {"convert_from", "(bytea, name) -> text", kStable, Kernel<ConvertFrom>},
    {"convert_to", "(text, name) -> bytea", kStable, Kernel<ConvertTo>},
    {"convert", "(bytea, name, name) -> bytea", kStable, Kernel<Convert>},
};

}  // namespace

char* WriteHex(std::string_view bytes, char* out) {
  for (const char byte : bytes) {
    *out++ = kHexDigits[byte >> 4 & 0xF];
    *out++ = kHexDigits[byte & 0xF];
  }
  return out;
}

std::string DecodeHex(Call& call, std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (IsIgnored(text.front())) {
      text.remove_prefix(1);
      continue;
    }
    int byte = 0;
    for (int i = 0; i < 2; ++i, text.remove_prefix(1)) {
      if (text.empty()) return BadParameter(call, "invalid hexadecimal data: odd number of digits");
      if (DigitValue(text.front()) == 16) {
        return BadParameter(call, Cat("invalid hexadecimal digit: ", Quoted(FirstCharacter(text))));
      }
      byte = byte * 16 + DigitValue(text.front());
    }
    out += static_cast<char>(byte);
  }
  return out;
}

std::string EncodeEscaped(std::string_view bytes, bool escape_controls) {
  std::string out;
  for (const char c : bytes) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte == 0 || byte >= 0x80 || (escape_controls && (byte < ' ' || byte == 0x7F))) {
      Append(out, '\\', byte >> 6, byte >> 3 & 7, byte & 7);
    } else {
      out.append(c == '\\' ? 2 : 1, c);
    }
  }
  return out;
}

std::string DecodeEscaped(Call& call, std::string_view text) {
  std::string out;
  while (!text.empty()) {
    if (!Consume(text, '\\') || text.starts_with('\\')) {
      out += text.front();
      text.remove_prefix(1);
    } else if (text.size() >= 3 && DigitValue(text[0]) < 4 && DigitValue(text[1]) < 8 &&
               DigitValue(text[2]) < 8) {
      out += static_cast<char>((text[0] - '0') << 6 | (text[1] - '0') << 3 | (text[2] - '0'));
      text.remove_prefix(3);
    } else {
      return call.Fail(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type bytea");
    }
  }
  return out;
}

void RegisterEncodings(Registrar& registrar) { registrar.Add(kFunctions); }

}  // namespace tenon::builtins
