#include "core/commands/copy/copy_writer.h"

#include <algorithm>
#include <utility>

namespace tenon {
namespace {

template <typename T>
void AppendRaw(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

CopyWriter::CopyWriter(const CopyOptions& options, std::vector<bool> force_quote)
    : options_(options), force_quote_(std::move(force_quote)) {
  const auto mark = [this](char byte, char escaped) {
    special_[static_cast<uint8_t>(byte)] = escaped;
  };
  mark(options.delimiter, options.delimiter);
  mark('\n', 'n');
  mark('\r', 'r');
  if (options.is_csv()) {
    mark(options.quote, options.quote);
    return;
  }
  mark('\\', '\\');
  mark('\b', 'b');
  mark('\f', 'f');
  mark('\t', 't');
  mark('\v', 'v');
}

std::string_view CopyWriter::Header(std::span<const std::string> names) {
  line_.clear();
  if (options_.is_binary()) {
    line_ = kCopySignature;
    line_.append(8, '\0');  // No flags and no extension.
  } else if (options_.header != CopyOptions::Header::kNone) {
    for (size_t i = 0; i < names.size(); ++i) {
      if (i != 0) line_ += options_.delimiter;
      AddText(names[i], false);
    }
    line_ += '\n';
  }
  return line_;
}

std::string_view CopyWriter::Row(Columns columns, uint32_t row) {
  line_.clear();
  if (options_.is_binary()) {
    AddBinaryRow(columns, row);
    return line_;
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (i != 0) line_ += options_.delimiter;
    if (IsNull(*columns[i], row)) {
      line_ += options_.null_marker;
    } else {
      AddText(RawAt(*columns[i], row), force_quote_[i]);
    }
  }
  line_ += '\n';
  return line_;
}

void CopyWriter::AddText(std::string_view text, bool force_quote) {
  const auto escape_of = [this](char byte) { return special_[static_cast<uint8_t>(byte)]; };
  bool is_special = std::any_of(text.begin(), text.end(), escape_of);
  if (options_.is_csv()) {
    // Older readers take a lone \. for the end of the data.
    is_special |=
        force_quote || text == options_.null_marker || (force_quote_.size() == 1 && text == "\\.");
  }
  if (!is_special) {
    line_ += text;
  } else if (options_.is_csv()) {
    line_ += options_.quote;
    for (const char byte : text) {
      if (byte == options_.quote || byte == options_.escape) line_ += options_.escape;
      line_ += byte;
    }
    line_ += options_.quote;
  } else {
    for (const char byte : text) {
      if (escape_of(byte) != 0) line_ += '\\';
      line_ += escape_of(byte) != 0 ? escape_of(byte) : byte;
    }
  }
}

void CopyWriter::AddBinaryRow(Columns columns, uint32_t row) {
  AppendRaw(line_, __builtin_bswap16(columns.size()));
  for (const Vector* column : columns) {
    if (IsNull(*column, row)) {
      AppendRaw(line_, int32_t{-1});
      continue;
    }
    const std::string_view bytes = RawAt(*column, row);
    AppendRaw(line_, __builtin_bswap32(bytes.size()));
    line_ += bytes;
  }
}

}  // namespace tenon
