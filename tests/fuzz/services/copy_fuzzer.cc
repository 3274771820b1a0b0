// COPY input in any format must read the same however it is cut into pieces. The first byte picks
// the options, and the second the size of the pieces.
#include <cstdint>
#include <string>

#include "core/commands/copy/copy_reader.h"

namespace tenon {
namespace {

std::string ReadAll(const CopyOptions& options, std::string_view input, size_t piece_bytes) {
  CopyReader reader(options, 3, [&]() -> StatusOr<std::optional<std::string_view>> {
    if (input.empty()) return std::nullopt;
    const std::string_view piece = input.substr(0, piece_bytes);
    input.remove_prefix(piece.size());
    return piece;
  });
  Arena memory;
  std::vector<CopyField> fields;
  std::string story;
  while (true) {
    const StatusOr<bool> more = reader.Next(memory, fields);
    if (!more.ok()) return story + ReportOf(more.status()).message;
    if (!*more) return story;
    for (const CopyField& field : fields)
      Append(story, static_cast<int>(field.kind), field.text, '\0');
    story += '\n';
  }
}

}  // namespace
}  // namespace tenon

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size < 3) return 0;
  tenon::CopyOptions options;
  options.syntax = static_cast<tenon::CopyOptions::Syntax>(data[0] % 3);
  options.delimiter = ',';
  if ((data[0] & 4) != 0) options.escape = '\\';
  const std::string_view input(reinterpret_cast<const char*>(data) + 2, size - 2);
  TENON_CHECK(tenon::ReadAll(options, input, size) == tenon::ReadAll(options, input, data[1] + 1));
  return 0;
}
