#include "services/shell/import/command.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>

#include "absl/flags/flag.h"
#include "services/shell/import/import.h"
#include "services/shell/printer.h"

ABSL_FLAG(std::string, table, "",
          "import: the table, as [schema.]name; by default named after the file.");
ABSL_FLAG(std::string, column, "",
          "import: the column for JSON documents; by default the table's one JSON column, or doc.");
ABSL_FLAG(std::string, input, "",
          "import: csv, tsv, jsonl or json; by default the file's extension.");
ABSL_FLAG(std::string, encoding, "",
          "import: the file's encoding, unless it is UTF-8, UTF-16 or Windows-1252.");
ABSL_FLAG(std::string, delimiter, "", "import: the character between fields, or tab.");
ABSL_FLAG(std::string, decimal, "", "import: the decimal mark, point or comma.");
ABSL_FLAG(std::string, date_order, "", "import: mdy or dmy, for dates with the year last.");
ABSL_FLAG(int64_t, header_line, -1, "import: the line with the columns' names, or 0 for none.");
ABSL_FLAG(bool, quotes, true, "import: whether a field may be in double quotes.");
ABSL_FLAG(std::string, skip_lines, "",
          "import: the lines that hold no data, such as units or totals, as 2,57; or none.");
ABSL_FLAG(std::string, null, "", "import: a text that stands for NULL, such as n/a.");

namespace tenon::shell {

StatusOr<ImportOptions> ReadImportOptions(const std::string& path) {
  const ImportOptions options = {path,
                                 absl::GetFlag(FLAGS_table),
                                 absl::GetFlag(FLAGS_column),
                                 absl::GetFlag(FLAGS_input),
                                 absl::GetFlag(FLAGS_encoding),
                                 absl::GetFlag(FLAGS_delimiter),
                                 absl::GetFlag(FLAGS_decimal),
                                 absl::GetFlag(FLAGS_date_order),
                                 absl::GetFlag(FLAGS_header_line),
                                 absl::GetFlag(FLAGS_quotes),
                                 absl::GetFlag(FLAGS_skip_lines),
                                 absl::GetFlag(FLAGS_null)};
  RETURN_IF_ERROR(CheckImportOptions(options));
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) || !std::ifstream(path)) {
    return SqlError(sqlstate::kUndefinedFile, Quoted(path),
                    " is not a regular file that can be read");
  }
  return options;
}

ExitCode RunImport(Remote& remote, const ImportOptions& options) {
  constexpr int kBarWidth = 40;
  const bool on_terminal = isatty(STDERR_FILENO) != 0;
  int shown = -1;
  std::ifstream file(options.path, std::ios::binary);
  const StatusOr<std::string> summary = Import(remote, file, options, [&](double share) {
    const int percent = std::min(static_cast<int>(share * 100), 100);
    if (!on_terminal || std::exchange(shown, percent) == percent) return;
    const int filled = percent * kBarWidth / 100;
    std::cerr << "\r[" << std::string(filled, '#') << std::string(kBarWidth - filled, ' ') << "] "
              << percent << '%';
  });
  if (shown >= 0) std::cerr << '\n';
  if (!summary.ok()) return ReportError(summary.status());
  std::cout << Printable(*summary) << '\n';
  return kExitSuccess;
}

}  // namespace tenon::shell
