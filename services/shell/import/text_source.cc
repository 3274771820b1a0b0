#include "services/shell/import/text_source.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>

namespace tenon::shell {
namespace {

constexpr size_t kChunkBytes = size_t{64} << 10;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

void Rewind(std::istream& file) {
  file.clear();
  file.seekg(0);
}

// Appends to `buffer`, and gives the number of bytes.
size_t ReadChunk(std::istream& file, std::string& buffer) {
  const size_t kept = buffer.size();
  buffer.resize(kept + kChunkBytes);
  file.read(buffer.data() + kept, kChunkBytes);
  buffer.resize(kept + file.gcount());
  return file.gcount();
}

bool IsAscii(std::string_view bytes) {
  unsigned char all = 0;
  for (const char byte : bytes) all |= byte;
  return all < 0x80;
}

// The first lines with a well-formed UTF-8 sequence and with a byte that is part of none, or 0.
struct Utf8Evidence {
  void Add(unsigned char byte) {
    if (missing > 0 && (byte & 0xc0) == 0x80) {
      if (--missing == 0 && sequence_line == 0) sequence_line = line;
      return;
    }
    const bool broken = missing > 0;
    missing = byte < 0xc2 || byte > 0xf4 ? 0 : byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
    if ((broken || (byte >= 0x80 && missing == 0)) && stray_line == 0) stray_line = line;
    line += byte == '\n' ? 1 : 0;
  }

  int64_t line = 1;
  int64_t sequence_line = 0;
  int64_t stray_line = 0;
  int missing = 0;
};

}  // namespace

StatusOr<std::string> DetectEncoding(std::istream& file) {
  std::string chunk;
  Rewind(file);
  ReadChunk(file, chunk);
  if (chunk.starts_with(kByteOrderMark)) return "UTF-8";
  if (chunk.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (chunk.starts_with("\xFE\xFF")) return "UTF-16BE";
  // Without a mark, UTF-16 shows in the zero half of each ASCII character.
  if (const size_t zero = chunk.find('\0'); zero < 16)
    return zero % 2 == 0 ? "UTF-16BE" : "UTF-16LE";
  Utf8Evidence evidence;
  do {
    if (evidence.missing == 0 && IsAscii(chunk)) {
      evidence.line += std::count(chunk.begin(), chunk.end(), '\n');
    } else {
      for (const char byte : chunk) evidence.Add(byte);
    }
    chunk.clear();
  } while (ReadChunk(file, chunk) > 0);
  evidence.Add('\n');
  if (evidence.stray_line == 0) return "UTF-8";
  if (evidence.sequence_line == 0) return "WINDOWS-1252";
  return BadFile(evidence.stray_line, "this is not UTF-8, though line ", evidence.sequence_line,
                 " seems to be")
      .Hint("Repair the file, or name its encoding with --encoding.");
}

TextSource::TextSource(std::istream& file, const std::string& encoding)
    : file_(file), encoding_(encoding) {
  Rewind(file);
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) {
    status_ = SqlError(sqlstate::kInvalidParameterValue, "unknown encoding ", Quoted(encoding));
  } else {
    converter_ = converter;
  }
}

TextSource::~TextSource() {
  if (converter_) iconv_close(*converter_);
}

std::string_view TextSource::TakeRun(char stop) {
  if (Peek() == kEnd) return {};
  const std::string_view rest = std::string_view(text_).substr(at_);
  const auto ends_run = [stop](char byte) { return byte == stop || byte == '\n'; };
  const std::string_view run(rest.begin(), std::find_if(rest.begin(), rest.end(), ends_run));
  at_ += run.size();
  return run;
}

void TextSource::Convert() {
  if (encoding_ == "UTF-8" && IsAscii(raw_)) {
    text_.swap(raw_);
    return raw_.clear();
  }
  text_.resize(4 * raw_.size());
  char* in = raw_.data();
  char* out = text_.data();
  size_t in_left = raw_.size();
  size_t out_left = text_.size();
  // EINVAL only means that a character goes on in the next chunk.
  undecodable_ = iconv(converter_.value_or(nullptr), &in, &in_left, &out, &out_left) == SIZE_MAX &&
                 errno == EILSEQ;
  raw_.erase(0, raw_.size() - in_left);
  text_.resize(text_.size() - out_left);
}

void TextSource::Decode() {
  Convert();
  if (!after_return_ && text_.find('\r') == std::string::npos &&
      text_.find('\0') == std::string::npos)
    return;
  size_t size = 0;
  for (const char byte : text_) {
    if (byte == '\0') {
      undecodable_ = has_zero_ = true;
      break;
    }
    if (byte != '\n' || !after_return_) text_[size++] = byte == '\r' ? '\n' : byte;
    after_return_ = byte == '\r';
  }
  text_.resize(size);
}

bool TextSource::Fill() {
  while (status_.ok() && at_ == text_.size()) {
    const bool first = bytes_read_ == 0;
    const size_t count = undecodable_ ? 0 : ReadChunk(file_, raw_);
    if (file_.bad()) {
      status_ = SqlError(sqlstate::kIoError, "could not read the file");
    } else if (count == 0) {
      if (undecodable_ || !raw_.empty())
        status_ = BadFile(line_, has_zero_ ? "a zero byte" : "this", " is not text in ", encoding_)
                      .Hint("Name the file's encoding with --encoding.");
      return false;
    } else {
      bytes_read_ += static_cast<int64_t>(count);
      Decode();
      at_ = first && text_.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    }
  }
  return status_.ok();
}

}  // namespace tenon::shell
