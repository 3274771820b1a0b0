// Reads a file of any encoding as UTF-8, without its byte order mark and with "\n" for each line
// end.
#ifndef TENON_SERVICES_SHELL_IMPORT_TEXT_SOURCE_H_
#define TENON_SERVICES_SHELL_IMPORT_TEXT_SOURCE_H_

#include <iconv.h>

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace tenon::shell {

// No row or document is longer, which bounds the memory that an import takes.
inline constexpr size_t kMaxRecordBytes = size_t{16} << 20;

// An error in the file's content.
template <typename... Pieces>
SqlError BadFile(int64_t line, const Pieces&... message) {
  return SqlError(sqlstate::kBadCopyFileFormat, "line ", line, ": ", message...);
}

// UTF-8, UTF-16 or Windows-1252, by the whole of `file`. Fails if it seems to mix two.
StatusOr<std::string> DetectEncoding(std::istream& file);

class TextSource {
 public:
  static constexpr int kEnd = -1;

  // Starts at the beginning of `file`, which must outlive it.
  TextSource(std::istream& file, const std::string& encoding);
  TextSource(const TextSource&) = delete;
  TextSource& operator=(const TextSource&) = delete;
  ~TextSource();

  // A byte, or kEnd. After kEnd, look at `status()`.
  int Peek() {
    return at_ < text_.size() || Fill() ? static_cast<unsigned char>(text_[at_]) : kEnd;
  }
  int Take() {
    const int byte = Peek();
    at_ += byte != kEnd ? 1 : 0;
    line_ += byte == '\n' ? 1 : 0;
    return byte;
  }
  bool Skip(char byte) { return Peek() == static_cast<unsigned char>(byte) && Take() != kEnd; }

  // Some of the bytes before the next `stop` or line end, valid until the next call. There is at
  // least one unless Peek gives one of those, or kEnd.
  std::string_view TakeRun(char stop);

  int64_t line() const { return line_; }
  int64_t bytes_read() const { return bytes_read_; }
  const Status& status() const { return status_; }

 private:
  bool Fill();
  void Convert();
  void Decode();

  std::istream& file_;
  std::string encoding_;
  std::optional<iconv_t> converter_;
  std::string raw_;
  std::string text_;
  size_t at_ = 0;
  int64_t line_ = 1;
  int64_t bytes_read_ = 0;
  bool after_return_ = false;
  bool undecodable_ = false;  // The text ends where decoding failed.
  bool has_zero_ = false;     // A zero byte is why.
  Status status_;
};

}  // namespace tenon::shell

#endif  // TENON_SERVICES_SHELL_IMPORT_TEXT_SOURCE_H_
