#include "plugins/builtins/string/like_pattern.h"

namespace tenon::builtins {
namespace {

constexpr size_t kNoMatch = std::string_view::npos;
constexpr size_t kAttemptsPerPoll = 256;

}  // namespace

void LikePattern::Compile(std::string_view pattern, Unit unit) {
  counts_bytes_ = unit == Unit::kByte;
  dangling_escape_ = false;
  segments_.assign(1, {});
  for (size_t i = 0; i < pattern.size(); ++i) {
    Segment& segment = segments_.back();
    if (pattern[i] == '%') {
      if (segment.length > 0 || segments_.size() == 1) segments_.emplace_back();
    } else if (pattern[i] == '_') {
      if (!segment.pieces.back().literal.empty()) segment.pieces.emplace_back();
      ++segment.pieces.back().wildcards;
      ++segment.length;
    } else if (pattern[i] == '\\' && ++i == pattern.size()) {
      // It is an error only for text that reaches it, which is text that matches `..._%`.
      Compile(Cat(pattern.substr(0, i - 1), "_%"), unit);
      dangling_escape_ = true;
    } else {
      segment.pieces.back().literal += pattern[i];
      if (counts_bytes_ || !IsContinuation(pattern[i])) ++segment.length;
    }
  }
}

size_t LikePattern::Skip(std::string_view text, size_t offset, size_t units) const {
  for (; units > 0; --units) {
    if (offset >= text.size()) return kNoMatch;
    offset += counts_bytes_ ? 1 : CharacterSize(text[offset]);
  }
  return offset;
}

size_t LikePattern::MatchAt(const Segment& segment, std::string_view text, size_t offset) const {
  for (const Piece& piece : segment.pieces) {
    offset = Skip(text, offset, piece.wildcards);
    if (offset == kNoMatch || !text.substr(offset).starts_with(piece.literal)) return kNoMatch;
    offset += piece.literal.size();
  }
  return offset;
}

size_t LikePattern::Search(const Segment& segment, std::string_view text, size_t offset,
                           const std::function<bool()>& keep_going, bool& interrupted) const {
  const Piece& first = segment.pieces.front();
  for (size_t attempts = 1; offset != kNoMatch; offset = Skip(text, offset, 1), ++attempts) {
    if (first.wildcards == 0) offset = Find(text, first.literal, offset);
    if (offset == kNoMatch) break;
    if (first.wildcards == 0 && segment.pieces.size() == 1) return offset + first.literal.size();
    if (const size_t end = MatchAt(segment, text, offset); end != kNoMatch) return end;
    interrupted = attempts % kAttemptsPerPoll == 0 && !keep_going();
    if (interrupted) break;
  }
  return kNoMatch;
}

LikePattern::Outcome LikePattern::Match(std::string_view text,
                                        const std::function<bool()>& keep_going) const {
  size_t offset = segments_.front().length == 0 ? 0 : MatchAt(segments_.front(), text, 0);
  if (segments_.size() == 1) return offset == text.size() ? Outcome::kYes : Outcome::kNo;
  bool interrupted = false;
  for (size_t i = 1; i + 1 < segments_.size() && offset != kNoMatch; ++i) {
    offset = Search(segments_[i], text, offset, keep_going, interrupted);
  }
  if (offset == kNoMatch) return interrupted ? Outcome::kInterrupted : Outcome::kNo;

  size_t start = text.size();
  for (size_t units = segments_.back().length; units > 0;) {
    if (start-- == offset) return Outcome::kNo;
    if (counts_bytes_ || !IsContinuation(text[start])) --units;
  }
  if (MatchAt(segments_.back(), text, start) == kNoMatch) return Outcome::kNo;
  return dangling_escape_ ? Outcome::kDanglingEscape : Outcome::kYes;
}

}  // namespace tenon::builtins
