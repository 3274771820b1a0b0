#include "plugins/sqljson/document/printer.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "plugins/lib/calendar/print.h"

namespace tenon::sqljson {
namespace {

void PrintScalar(std::string& out, Json json) {
  switch (json.kind()) {
    case Kind::kString:
      return PrintString(out, json.string());
    case Kind::kNumber:
      return json.number().AppendText(out);
    case Kind::kFalse:
    case Kind::kTrue:
      out += json.is(Kind::kTrue) ? "true" : "false";
      return;
    default:
      if (IsDateTime(json.kind())) PrintDateTime(out += '"', json.kind(), json.datetime());
      out += IsDateTime(json.kind()) ? "\"" : "null";
  }
}

// A negative `level` keeps everything on one line.
void PrintAt(std::string& out, Json json, int level) {
  if (!IsContainer(json.kind())) return PrintScalar(out, json);
  const bool is_object = json.is(Kind::kObject);
  const auto new_line = [&](size_t depth) { (out += '\n').append(4 * depth, ' '); };
  out += is_object ? '{' : '[';
  bool first = true;
  for (Json::Cursor part(json); part.Next() && out.size() <= kMaxValueBytes; first = false) {
    if (!first) out += level < 0 ? ", " : ",";
    if (level >= 0) new_line(level + 1);
    if (is_object) {
      PrintString(out, part.key());
      out += ": ";
    }
    PrintAt(out, part.value(), level < 0 ? level : level + 1);
  }
  if (level >= 0) new_line(level);
  out += is_object ? '}' : ']';
}

}  // namespace

void PrintString(std::string& out, std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  out += '"';
  size_t start = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (c >= ' ' && c != '"' && c != '\\') continue;
    out.append(text, start, i - start) += '\\';
    start = i + 1;
    if (const size_t known = kEscaped.find(text[i]); known != std::string_view::npos) {
      out += "\"\\bfnrt"[known];
    } else {
      out.append(c < 16 ? "u000" : "u001") += "0123456789abcdef"[c % 16];
    }
  }
  out.append(text, start) += '"';
}

void Print(std::string& out, Json json) { PrintAt(out, json, -1); }
void PrintIndented(std::string& out, Json json) { PrintAt(out, json, 0); }

void PrintDateTime(std::string& out, Kind kind, DateTime value) {
  // Only damaged bytes hold a value past these bounds, which the calendar's arithmetic relies on.
  constexpr int64_t kLatest = (calendar::kTimestampEndDay + 1) * calendar::kDay;
  constexpr int64_t kMaxOffset = 7 * calendar::kDay / calendar::kSecond;
  if (!calendar::Infinite(value.value)) value.value = std::clamp(value.value, -kLatest, kLatest);
  value.offset = std::clamp(value.offset, -kMaxOffset, kMaxOffset);
  if (kind == Kind::kDate) {
    calendar::PrintDate(out, static_cast<calendar::Date>(value.value), calendar::DateStyle::kIso,
                        calendar::DateOrder::kYmd);
  } else if (kind == Kind::kTime || kind == Kind::kTimeTz) {
    calendar::PrintTime(out, value.value);
    if (kind == Kind::kTimeTz) calendar::PrintOffset(out, value.offset, true);
  } else {
    calendar::PrintIso8601(
        out, value.value,
        kind == Kind::kTimestampTz ? std::optional(static_cast<int>(value.offset)) : std::nullopt);
  }
}

TextWriter& TextWriter::Reset(Punctuation top) {
  text_.clear();
  closers_.clear();
  top_ = top;
  comma_due_ = false;
  ClearFault();
  return *this;
}

std::string& TextWriter::Separate() {
  if (text_.size() > kMaxValueBytes) {
    Fail(kTooLarge);
    text_.clear();
  }
  if (std::exchange(comma_due_, true)) text_ += closers_.size() == 1 ? top_.comma : ",";
  return text_;
}

void TextWriter::Begin(Kind container) {
  Separate() += container == Kind::kObject ? '{' : '[';
  closers_ += container == Kind::kObject ? '}' : ']';
  comma_due_ = false;
}

void TextWriter::End() {
  text_ += closers_.back();
  closers_.pop_back();
  comma_due_ = true;
}

void TextWriter::Key(std::string_view key) {
  PrintString(Separate(), key);
  text_ += closers_.size() == 1 ? top_.colon : ":";
  comma_due_ = false;
}

}  // namespace tenon::sqljson
