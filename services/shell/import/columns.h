// Learns from all values of a column how to read them, and what type holds them.
#ifndef TENON_SERVICES_SHELL_IMPORT_COLUMNS_H_
#define TENON_SERVICES_SHELL_IMPORT_COLUMNS_H_

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "services/shell/import/options.h"
#include "services/shell/import/values.h"

namespace tenon::shell {

class ColumnReader {
 public:
  // `type` is the OID of an existing column's type, or 0 to infer one.
  ColumnReader(std::string name, uint32_t type, const ImportOptions& options);

  const std::string& name() const { return name_; }

  Status Observe(int64_t line, std::string_view field);

  // After every value is observed, chooses each column's reading. Where a column's own values do
  // not tell, those of the others may. `point_is_usual` says whether 1.234 needs no other proof.
  static Status Settle(std::span<ColumnReader> columns, bool point_is_usual);

  std::string_view TypeName() const;
  // A sentence on why a column of mostly numbers or dates is text, or nothing.
  std::string Remark() const;
  // The field as SQL writes it, or empty for NULL. May point into `scratch`.
  std::optional<std::string_view> Convert(std::string_view field, std::string& scratch) const;

 private:
  enum Kind : uint8_t { kTruth, kNumber, kMoment, kText };

  Readings Read(std::string_view value) const;
  void ObserveText(int64_t line, std::string_view value);
  Status Contradiction(int64_t line, std::string_view value) const;
  Status SettleAmong(std::span<const ColumnReader> columns, bool point_is_usual);
  const char* Flag() const;

  std::string name_;
  const ImportOptions* options_;
  bool inferring_;
  bool has_values_ = false;
  Kind kind_ = kText;
  int rank_ = 0;
  std::array<bool, 2> possible_ = {true, true};  // The readings that fit every value so far.
  int reading_ = 0;
  int64_t ambiguous_line_ = 0;  // Of the first value whose two readings differ.
  std::string ambiguous_value_;
  bool ambiguous_comma_ = false;
  int64_t typed_count_ = 0;  // Of the values looked at, the numbers and dates; and the others.
  int64_t misfit_count_ = 0;
  int64_t misfit_line_ = 0;  // Of the first of the others.
  std::string misfit_value_;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_IMPORT_COLUMNS_H_
