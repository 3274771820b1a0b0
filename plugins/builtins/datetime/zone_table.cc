#include "plugins/builtins/datetime/zone_table.h"

#include <optional>
#include <string>
#include <vector>

#include "plugins/builtins/datetime/adapter.h"
#include "plugins/lib/calendar/zone_files.h"

namespace tenon::datetime {
namespace {

class ZoneRows {
 public:
  static constexpr double kEstimatedRows = 600;

  void Start(Call& call) {
    now_ = host->session->time(call.session(), TENON_TIME_TRANSACTION);
    names_ = ZoneFileNames();
    next_ = 0;
  }

  bool Next(OutputRow& row) {
    while (next_ < names_.size()) {
      const std::string_view name = names_[next_++];
      const std::optional<Zone> zone = Zone::Find(name);
      if (!zone) continue;
      const ZoneState state = zone->At(now_);
      row.SetAll(name, state.abbreviation, Interval{.micros = state.offset * kSecond},
                 state.daylight);
      return true;
    }
    return false;
  }

 private:
  Timestamp now_ = 0;
  std::vector<std::string> names_;
  size_t next_ = 0;
};

}  // namespace

void RegisterZoneTable(Registrar& registrar) {
  registrar.Add(TableRow{"pg_timezone_names",
                         "() -> table(name text, abbrev text, utc_offset interval, is_dst bool)",
                         kStable | kVirtualTable, TableFunction<ZoneRows>});
}

}  // namespace tenon::datetime
