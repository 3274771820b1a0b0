#include "plugins/lib/calendar/zone.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/time/time.h"
#include "plugins/lib/calendar/abbreviations.h"
#include "plugins/lib/calendar/ascii.h"
#include "plugins/lib/calendar/zone_files.h"

namespace tenon::calendar {

struct NamedZone {
  struct Era {
    Timestamp start;
    ZoneState state;
  };

  std::string name;
  absl::TimeZone rules;
  std::vector<Era> eras;  // Up to 2038, by when every abbreviation has appeared.
};

namespace {

constexpr int64_t kUnixSeconds = -kUnixEpoch / kSecond;
constexpr size_t kMaxNameBytes = 255;

ZoneState StateAt(const absl::TimeZone& rules, absl::Time at) {
  const absl::TimeZone::CivilInfo info = rules.At(at);
  return {info.offset, info.is_dst, info.zone_abbr};
}

const NamedZone* LoadNamed(std::string_view name) {
  static auto& mutex = *new std::mutex;
  static auto& loaded = *new std::map<std::string, NamedZone>;
  std::string key(name);
  for (char& c : key) c = Lower(c);
  const std::scoped_lock lock(mutex);
  if (const auto found = loaded.find(key); found != loaded.end()) return &found->second;

  const std::optional<std::filesystem::path> file = ZoneFile(name);
  NamedZone zone;
  if (!file || !absl::LoadTimeZone(file->native(), &zone.rules)) return nullptr;
  zone.name = file->native().substr(file->native().size() - name.size());
  absl::Time at = absl::FromUnixSeconds(-20'000'000'000);
  zone.eras.push_back({kMinusInfinity, StateAt(zone.rules, at)});
  absl::TimeZone::CivilTransition change;
  while (zone.rules.NextTransition(at, &change) && change.to.year() < 2038) {
    at = absl::FromCivil(change.from, absl::UTCTimeZone()) -
         absl::Seconds(zone.eras.back().state.offset);
    zone.eras.push_back(
        {(absl::ToUnixSeconds(at) - kUnixSeconds) * kSecond, StateAt(zone.rules, at)});
  }
  return &loaded.emplace(key, std::move(zone)).first->second;
}

bool TakeLabel(std::string_view& text, std::array<char, 16>& label) {
  const bool quoted = Take(text, '<');
  const std::string_view name = TakeWhile(text, [&](char c) {
    return quoted ? c != '>' : !IsDigit(c) && c != ',' && c != '-' && c != '+';
  });
  label = {};
  for (size_t i = 0; i < std::min(name.size(), label.size() - 1); ++i) label[i] = Upper(name[i]);
  return !quoted || Take(text, '>');
}

bool TakeBounded(std::string_view& text, int low, int high, int& value) {
  if (!IsDigit(Peek(text))) return false;
  const __int128 number = TakeInteger(text);
  value = static_cast<int>(number);
  return number >= low && number <= high;
}

// [+-]hh[:mm[:ss]]
bool TakeSeconds(std::string_view& text, int& seconds) {
  const bool negative = Take(text, '-');
  if (!negative) Take(text, '+');
  int parts[3] = {};
  if (!TakeBounded(text, 0, 167, parts[0])) return false;
  for (int i = 1; i < 3 && Take(text, ':'); ++i) {
    if (!TakeBounded(text, 0, 58 + i, parts[i])) return false;
  }
  seconds = (negative ? -1 : 1) * (parts[0] * 3600 + parts[1] * 60 + parts[2]);
  return true;
}

}  // namespace

bool Zone::Rule::Parse(std::string_view& text) {
  if (!Take(text, ',')) return false;
  form = Take(text, 'M') || Take(text, 'm') ? 'M' : Take(text, 'J') || Take(text, 'j') ? 'J' : 'n';
  const bool valid = form == 'M' ? TakeBounded(text, 1, 12, month) && Take(text, '.') &&
                                       TakeBounded(text, 1, 5, week) && Take(text, '.') &&
                                       TakeBounded(text, 0, 6, day)
                                 : TakeBounded(text, form == 'J' ? 1 : 0, 365, day);
  return valid && (!Take(text, '/') || TakeSeconds(text, seconds));
}

int64_t Zone::Rule::LocalSeconds(int year) const {
  int64_t days = DaysOf({year, form == 'M' ? month : 1, 1});
  if (form == 'M') {
    const int64_t ahead = FloorMod(day - Weekday(days), 7) + int64_t{week - 1} * 7;
    days += ahead >= DaysInMonth(year, month) ? ahead - 7 : ahead;
  } else {
    days += form == 'n' || (day >= 60 && IsLeapYear(year)) ? day : day - 1;
  }
  return days * 86400 + seconds;
}

Zone Zone::Fixed(int offset) {
  Zone zone;
  zone.offset_ = offset;
  zone.label_ = {};
  return zone;
}

std::optional<Zone> Zone::FromPosix(std::string_view text) {
  Zone zone;
  int west = 0;
  if (!TakeLabel(text, zone.label_) || !TakeSeconds(text, west)) return std::nullopt;
  zone.offset_ = -west;
  if (text.empty()) return zone;
  if (!TakeLabel(text, zone.daylight_label_) || zone.daylight_label_[0] == '\0')
    return std::nullopt;
  west -= 3600;
  if (!text.empty() && text[0] != ',' && !TakeSeconds(text, west)) return std::nullopt;
  zone.daylight_offset_ = -west;
  if (text.empty() || (zone.start_.Parse(text) && zone.end_.Parse(text) && text.empty()))
    return zone;
  return std::nullopt;
}

std::optional<Zone> Zone::Find(std::string_view name) {
  if (name.empty() || name.size() > kMaxNameBytes) return std::nullopt;
  Zone zone;
  if (SameIgnoringCase(name, "UTC")) return zone;
  if (IsAlpha(name[0])) zone.named_ = LoadNamed(name);
  return zone.named_ != nullptr ? zone : FromPosix(name);
}

std::string_view Zone::name() const {
  return named_ != nullptr ? named_->name : std::string_view();
}

ZoneState Zone::At(Timestamp utc) const {
  const int64_t seconds = FloorDiv(utc, kSecond);
  if (named_ != nullptr)
    return StateAt(named_->rules, absl::FromUnixSeconds(seconds + kUnixSeconds));
  if (daylight_label_[0] != '\0') {
    const int year = CivilOf(FloorDiv(seconds + offset_, 86400)).year;
    const int64_t start = start_.LocalSeconds(year) - offset_;
    const int64_t end = end_.LocalSeconds(year) - daylight_offset_;
    if (start < end ? seconds >= start && seconds < end : seconds >= start || seconds < end) {
      return {daylight_offset_, true, daylight_label_.data()};
    }
  }
  return {offset_, false, label_.data()};
}

int Zone::OffsetOfLocal(Timestamp local) const {
  if (const std::optional<int> fixed = FixedOffset()) return *fixed;
  // Clocks change at most once in two days, so only two offsets can apply.
  const int before = At(local - kDay).offset;
  const int after = At(local + kDay).offset;
  return before == after || At(local - after * kSecond).offset == after ? after : before;
}

std::optional<int> Zone::FixedOffset() const {
  if (named_ == nullptr) return daylight_label_[0] == '\0' ? std::optional(offset_) : std::nullopt;
  const int first = named_->eras[0].state.offset;
  for (const NamedZone::Era& era : named_->eras) {
    if (era.state.offset != first) return std::nullopt;
  }
  return first;
}

std::optional<ZoneState> Zone::Meaning(std::string_view abbreviation, Timestamp utc) const {
  if (named_ == nullptr) {
    if (SameIgnoringCase(abbreviation, label_.data())) return ZoneState{offset_, false};
    if (SameIgnoringCase(abbreviation, daylight_label_.data()))
      return ZoneState{daylight_offset_, true};
    return std::nullopt;
  }
  std::optional<ZoneState> meaning;
  for (const NamedZone::Era& era : named_->eras) {
    if (meaning && era.start > utc) break;
    if (SameIgnoringCase(abbreviation, era.state.abbreviation)) meaning = era.state;
  }
  return meaning;
}

std::optional<ZoneReference> ZoneReference::FromAbbreviation(std::string_view word,
                                                             const Zone& session) {
  ZoneReference reference;
  reference.abbreviated_ = true;
  if (word.empty() || word.size() >= reference.abbreviation_.size()) return std::nullopt;
  std::optional<ZoneState> fixed = session.Meaning(word, kMinusInfinity);
  if (fixed) {
    reference.zone_ = session;
    if (session.Meaning(word, kInfinity).value_or(*fixed).offset != fixed->offset) fixed.reset();
  } else {
    const Abbreviation* listed = FindAbbreviation(word);
    if (listed == nullptr) return std::nullopt;
    if (listed->zone == nullptr) {
      fixed = ZoneState{listed->offset, listed->daylight};
    } else if (const std::optional<Zone> zone = Zone::Find(listed->zone)) {
      reference.zone_ = *zone;
    } else {
      return std::nullopt;
    }
  }
  if (fixed) {
    reference.zone_ = Zone::Fixed(fixed->offset);
    reference.standard_ = !fixed->daylight;
  } else {
    word.copy(reference.abbreviation_.data(), word.size());
  }
  return reference;
}

Checked<ZoneReference> ZoneReference::Find(std::string_view name, const Zone& session) {
  if (const auto reference = FromAbbreviation(name, session)) return *reference;
  if (const std::optional<Zone> zone = Zone::Find(name)) return ZoneReference(*zone);
  return Fault{sqlstate::kInvalidParameterValue, "time zone \"%s\" not recognized", name};
}

int ZoneReference::OffsetAt(Timestamp utc) const {
  if (abbreviation_[0] != '\0') {
    if (const auto meaning = zone_.Meaning(abbreviation_.data(), utc)) return meaning->offset;
  }
  return zone_.At(utc).offset;
}

int ZoneReference::OffsetOfLocal(Timestamp local) const {
  const int offset = zone_.OffsetOfLocal(local);
  if (abbreviation_[0] == '\0') return offset;
  const auto meaning = zone_.Meaning(abbreviation_.data(), local - offset * kSecond);
  return meaning ? meaning->offset : offset;
}

}  // namespace tenon::calendar
