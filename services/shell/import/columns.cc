#include "services/shell/import/columns.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "services/shell/import/text_source.h"

namespace tenon::shell {
namespace {

constexpr uint32_t kNumberOids[] = {20, 21, 23, 700, 701, 1700};
constexpr uint32_t kMomentOids[] = {1082, 1114, 1184};
constexpr uint32_t kBoolOid = 16;
constexpr int64_t kValuesForRemark = 1000;
constexpr size_t kShownBytes = 40;

bool Among(std::span<const uint32_t> oids, uint32_t oid) {
  return std::find(oids.begin(), oids.end(), oid) != oids.end();
}

}  // namespace

ColumnReader::ColumnReader(std::string name, uint32_t type, const ImportOptions& options)
    : name_(std::move(name)),
      options_(&options),
      inferring_(type == 0),
      kind_(type == kBoolOid           ? kTruth
            : Among(kNumberOids, type) ? kNumber
            : Among(kMomentOids, type) ? kMoment
                                       : kText) {}

const char* ColumnReader::Flag() const {
  return kind_ == kNumber ? "--decimal=point or --decimal=comma"
                          : "--date_order=mdy or --date_order=dmy";
}

Readings ColumnReader::Read(std::string_view value) const {
  if (kind_ == kText) return {};
  Readings readings = kind_ == kTruth    ? ReadTruth(value)
                      : kind_ == kNumber ? ReadNumber(value)
                                         : ReadMoment(value);
  const std::string& choice = kind_ == kNumber ? options_->decimal : options_->date_order;
  if (kind_ == kTruth || choice.empty()) return readings;
  readings.text[choice == "point" || choice == "mdy" ? 1 : 0].clear();
  if (kind_ == kMoment) readings.is_code = false;
  return readings;
}

Status ColumnReader::Contradiction(int64_t line, std::string_view value) const {
  return BadFile(line, "column ", Quoted(name_), ": ", Quoted(value), " is not a ",
                 kind_ == kNumber ? "number" : "date", " in the form of the others")
      .Hint("The form can be set with ", Flag(), '.');
}

Status ColumnReader::Observe(int64_t line, std::string_view field) {
  const std::string_view value = Trim(field);
  if (value.empty()) return absl::OkStatus();
  if (inferring_ && !std::exchange(has_values_, true)) {
    for (kind_ = kTruth; kind_ != kText && !Read(value).any();)
      kind_ = static_cast<Kind>(kind_ + 1);
  }
  if (kind_ == kText) {
    if (inferring_) ObserveText(line, value);
    return absl::OkStatus();
  }
  const Readings readings = Read(value);
  // The server judges words such as "yes" and "infinity".
  if (!inferring_ &&
      (kind_ == kTruth || value.find_first_of("0123456789") == std::string_view::npos))
    return absl::OkStatus();
  for (size_t i = 0; i < 2; ++i) possible_[i] = possible_[i] && !readings.text[i].empty();
  const bool fits = possible_[0] || possible_[1];
  if (inferring_ && (!fits || readings.is_code)) {
    kind_ = kText;
    ObserveText(line, value);
    return absl::OkStatus();
  }
  ++typed_count_;
  if (!fits) return Contradiction(line, value);
  rank_ = std::max(rank_, readings.rank);
  if (kind_ == kMoment && readings.is_code) {
    return BadFile(line, "column ", Quoted(name_), ": ", Quoted(value),
                   " does not show where its year is")
        .Hint("If the year is last, use ", Flag(), '.');
  }
  if (readings.text[0] == readings.text[1]) return absl::OkStatus();
  ambiguous_comma_ = ambiguous_comma_ || value.find(',') != std::string_view::npos;
  if (ambiguous_line_ == 0) {
    ambiguous_line_ = line;
    ambiguous_value_ = value;
  }
  return absl::OkStatus();
}

void ColumnReader::ObserveText(int64_t line, std::string_view value) {
  if (misfit_count_ > 0 && typed_count_ + misfit_count_ >= kValuesForRemark) return;
  if (LooksLikeValue(value)) {
    ++typed_count_;
  } else if (misfit_count_++ == 0) {
    misfit_line_ = line;
    misfit_value_ = value.size() <= kShownBytes ? Quoted(value) : "the value";
  }
}

std::string ColumnReader::Remark() const {
  if (misfit_count_ == 0 || typed_count_ <= misfit_count_) return "";
  return Cat("Column ", Quoted(name_), " is text because of ", misfit_value_, " on line ",
             misfit_line_, '.');
}

Status ColumnReader::SettleAmong(std::span<const ColumnReader> columns, bool point_is_usual) {
  reading_ = possible_[0] ? 0 : 1;
  if (kind_ == kText || !possible_[0] || !possible_[1] || ambiguous_line_ == 0)
    return absl::OkStatus();
  std::array<bool, 2> possible = {true, true};
  for (const ColumnReader& other : columns) {
    for (size_t i = 0; i < 2 && other.kind_ == kind_; ++i)
      possible[i] = possible[i] && other.possible_[i];
  }
  reading_ = possible[0] ? 0 : 1;
  if (possible[0] != possible[1] ||
      (possible[0] && kind_ == kNumber && point_is_usual && !ambiguous_comma_))
    return absl::OkStatus();
  return BadFile(ambiguous_line_, "column ", Quoted(name_), ": ", Quoted(ambiguous_value_),
                 " can be read in two ways")
      .Hint("Choose with ", Flag(), '.');
}

Status ColumnReader::Settle(std::span<ColumnReader> columns, bool point_is_usual) {
  for (ColumnReader& column : columns) RETURN_IF_ERROR(column.SettleAmong(columns, point_is_usual));
  return absl::OkStatus();
}

std::string_view ColumnReader::TypeName() const {
  if (kind_ == kNumber) return kNumberTypes[rank_];
  return kind_ == kMoment ? kMomentTypes[rank_] : kind_ == kTruth ? "boolean" : "text";
}

std::optional<std::string_view> ColumnReader::Convert(std::string_view field,
                                                      std::string& scratch) const {
  if (kind_ == kText) return field;
  const std::string_view value = Trim(field);
  if (value.empty()) return std::nullopt;
  scratch = std::move(Read(value).text[reading_]);
  return scratch.empty() ? value : scratch;
}

}  // namespace tenon::shell
