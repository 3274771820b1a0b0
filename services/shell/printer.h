// Results and errors as text.
#ifndef TENON_SERVICES_SHELL_PRINTER_H_
#define TENON_SERVICES_SHELL_PRINTER_H_

#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "services/shell/remote.h"

namespace tenon::shell {

enum class OutputFormat : uint8_t { kTable, kCsv, kJson };

std::optional<OutputFormat> ParseOutputFormat(std::string_view name);

// `text` with its control characters spelled out, so that it cannot steer a terminal.
std::string Printable(std::string_view text);

// In terminal cells.
size_t DisplayWidth(std::string_view text);

// With the line of `sql` that the report points at, and a caret beneath it.
std::string FormatReport(std::string_view severity, const Report& report,
                         std::string_view sql = {});

// Writes results as they arrive. A table is laid out some thousand rows at a time; JSON is an
// object a line. Command tags go with tables alone, so that the other formats are pure data.
class Printer : public Receiver {
 public:
  Printer(OutputFormat format, std::ostream& out, std::ostream& err)
      : format_(format), out_(out), err_(err) {}

  void OnColumns(const std::vector<RemoteColumn>& columns) override;
  void OnRow(TextRow row) override;
  void OnCopyData(std::string_view data) override;
  void OnNotice(std::string_view severity, const Report& notice) override;
  void OnComplete(const std::string& tag) override;

 private:
  void WriteCsv(const TextRow& row);
  void WriteJson(const TextRow& row);
  void WriteTable();

  const OutputFormat format_;
  std::ostream& out_;
  std::ostream& err_;
  std::vector<RemoteColumn> columns_;
  std::vector<std::vector<std::string>> held_rows_;
  size_t held_bytes_ = 0;
  uint64_t row_count_ = 0;
  bool copied_out_ = false;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_PRINTER_H_
