// Time zones: the system's IANA database through Abseil, POSIX specifications and abbreviations.
#ifndef TENON_PLUGINS_LIB_CALENDAR_ZONE_H_
#define TENON_PLUGINS_LIB_CALENDAR_ZONE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "plugins/lib/calendar/civil.h"

namespace tenon::calendar {

// What a zone's clocks show at one instant.
struct ZoneState {
  int offset = 0;  // Seconds east of UTC.
  bool daylight = false;
  std::string_view abbreviation;  // Lives as long as the Zone that gave it.
};

struct NamedZone;

// A small value, UTC by default. Thread-safe.
class Zone {
 public:
  static Zone Fixed(int offset);
  // An IANA name in any case, or a POSIX specification such as "EST5EDT" or "<-03>3".
  static std::optional<Zone> Find(std::string_view name);

  // As the database spells it; empty for a zone that is not from there.
  std::string_view name() const;

  ZoneState At(Timestamp utc) const;
  // The offset for a local time. A skipped time takes the offset from before the change, and a
  // repeated one the offset from after it.
  int OffsetOfLocal(Timestamp local) const;
  // Empty if the offset ever changes.
  std::optional<int> FixedOffset() const;

  // The last meaning that `abbreviation` had here at `utc`, or else its first.
  std::optional<ZoneState> Meaning(std::string_view abbreviation, Timestamp utc) const;

 private:
  // The day of the year on which a POSIX zone changes its clocks.
  struct Rule {
    char form = 'M';  // 'M' month.week.day; 'J' skips leap days; 'n' counts them.
    int month = 0;
    int week = 0;
    int day = 0;
    int seconds = 7200;

    bool Parse(std::string_view& text);
    int64_t LocalSeconds(int year) const;
  };
  using Label = std::array<char, 16>;

  static std::optional<Zone> FromPosix(std::string_view text);

  const NamedZone* named_ = nullptr;  // Never freed. The members below apply if it is null.
  int offset_ = 0;
  int daylight_offset_ = 0;
  Label label_ = {'U', 'T', 'C'};
  Label daylight_label_ = {};  // Empty if there is no daylight time.
  Rule start_ = {'M', 3, 2, 0};
  Rule end_ = {'M', 11, 1, 0};
};

// A zone as input names it: by name, by offset, or by an abbreviation whose offset may have
// changed over the years.
class ZoneReference {
 public:
  ZoneReference() = default;
  explicit ZoneReference(const Zone& zone) : zone_(zone) {}

  // Abbreviations that `session` uses take precedence over the standard list.
  static std::optional<ZoneReference> FromAbbreviation(std::string_view word, const Zone& session);
  // An abbreviation, or else a name.
  static Checked<ZoneReference> Find(std::string_view name, const Zone& session);

  const Zone& zone() const { return zone_; }
  int OffsetAt(Timestamp utc) const;
  int OffsetOfLocal(Timestamp local) const;
  // True for a name, and for an abbreviation of daylight time or of a changing offset.
  bool rejects_dst_suffix() const { return !standard_; }
  bool is_abbreviation() const { return abbreviated_; }

 private:
  Zone zone_;
  std::array<char, 16> abbreviation_ = {};  // Set if it has to be looked up in `zone_`.
  bool standard_ = false;
  bool abbreviated_ = false;
};

}  // namespace tenon::calendar

#endif  // TENON_PLUGINS_LIB_CALENDAR_ZONE_H_
