// The pg_stat_ views. Each takes its rows as it starts, after flushing the asking session's counts.
#ifndef TENON_PLUGINS_PGSTATS_VIEWS_H_
#define TENON_PLUGINS_PGSTATS_VIEWS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "plugins/pgstats/collector.h"
#include "tenon/plugin.h"

namespace tenon::pgstats {

// In place of a text that the asking role may not see.
inline constexpr char kHiddenText[] = "<insufficient privilege>";

template <typename T>
std::optional<T> If(bool is_known, T value) {
  return is_known ? std::optional<T>(std::move(value)) : std::nullopt;
}

template <typename T>
std::optional<T> UnlessZero(T value) {
  return If(value != 0, value);
}

// The rows of one reading of a view.
class ViewRows {
 public:
  // Each value has the C++ type of its column, or is a std::optional of that. Text is copied.
  template <typename... Values>
  void Add(Values... values) {
    writers_.emplace_back(
        [... kept = Owned(std::move(values))](OutputRow& row) { row.SetAll(kept...); });
  }

  bool WriteNext(OutputRow& row) {
    if (next_ == writers_.size()) return false;
    std::exchange(writers_[next_++], nullptr)(row);
    return true;
  }

 private:
  template <typename T>
  static auto Owned(T value) {
    if constexpr (std::is_convertible_v<T, std::string_view>) {
      return std::string(std::move(value));
    } else {
      return value;
    }
  }

  std::vector<std::function<void(OutputRow&)>> writers_;
  size_t next_ = 0;
};

template <tenon_status (*kFill)(tenon_session*, ViewRows&)>
class ViewSource {
 public:
  void Start(Call& call) {
    rows_ = {};
    Flush(call.session());
    call.Check(kFill(call.session(), rows_));
  }
  bool Next(OutputRow& row) { return rows_.WriteNext(row); }

 private:
  ViewRows rows_;
};

template <tenon_status (*kFill)(tenon_session*, ViewRows&)>
constexpr TableRow DefineView(const char* name, const char* signature) {
  return {name, signature, kVirtualTable | kVolatile, TableFunction<ViewSource<kFill>>};
}

void RegisterRelationViews(Registrar& registrar);
void RegisterSessionViews(Registrar& registrar);
void RegisterServerViews(Registrar& registrar);
void RegisterStatementViews(Registrar& registrar);

}  // namespace tenon::pgstats

#endif  // TENON_PLUGINS_PGSTATS_VIEWS_H_
