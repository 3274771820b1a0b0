// Splits text into rows of fields, or into JSON documents.
#ifndef TENON_SERVICES_SHELL_IMPORT_RECORDS_H_
#define TENON_SERVICES_SHELL_IMPORT_RECORDS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "services/shell/import/text_source.h"

namespace tenon::shell {

struct Record {
  int64_t line = 0;                                // Where it starts.
  std::vector<std::optional<std::string>> fields;  // An empty field without quotes is NULL.
};

struct Dialect {
  char delimiter = ',';
  bool quotes = true;
  bool skips_spaces = false;  // Those at the start of a field are no part of it.
};

// Passes over rows in which every field is blank. False at the end.
StatusOr<bool> ReadRow(TextSource& text, Dialect dialect, Record& record);

// Gives each document as a record of one field. It finds their bounds; the server checks the rest.
class DocumentReader {
 public:
  enum class Layout : uint8_t {
    kLines,   // One on each line.
    kValues,  // The elements of one array, or else values one after the other.
  };

  DocumentReader(TextSource& text, Layout layout) : text_(text), layout_(layout) {}

  // False at the end.
  StatusOr<bool> Read(Record& record);

 private:
  enum class State : uint8_t { kStart, kSequence, kInArray };

  void SkipSpace();
  // Moves to the next document's first byte. False if there is none.
  StatusOr<bool> Advance();
  Status TakeValue(std::string& out);

  TextSource& text_;
  Layout layout_;
  State state_ = State::kStart;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_IMPORT_RECORDS_H_
