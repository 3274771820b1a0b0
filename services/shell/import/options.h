// What a user can say about a file to import. What is left unset is found out from the file.
#ifndef TENON_SERVICES_SHELL_IMPORT_OPTIONS_H_
#define TENON_SERVICES_SHELL_IMPORT_OPTIONS_H_

#include <cstdint>
#include <string>

namespace tenon::shell {

struct ImportOptions {
  std::string path;
  std::string table;         // [schema.]name
  std::string column;        // For JSON documents.
  std::string input;         // csv, tsv, jsonl or json.
  std::string encoding;      // A name that iconv knows.
  std::string delimiter;     // One character, or "tab".
  std::string decimal;       // point or comma.
  std::string date_order;    // mdy or dmy.
  int64_t header_line = -1;  // 0 if there is no header.
  bool quotes = true;
  std::string skip_lines;  // Numbers between commas, or "none".
  std::string null;        // What stands for NULL, besides an empty field.
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_IMPORT_OPTIONS_H_
