#include "core/storage/control_file.h"

#include <bit>
#include <charconv>

#include "core/storage/checksum.h"
#include "core/storage/encoding.h"
#include "core/storage/wal_format.h"

namespace tenon {
namespace {

// The file starts with a line of text, which every version will be able to read.
constexpr std::string_view kHeading = "tenon data directory, format ";

}  // namespace

StatusOr<ControlFile> ControlFile::Read(FileSystem& system, const std::string& directory) {
  const std::string path = Cat(directory, "/", kName);
  ASSIGN_OR_RETURN(std::string contents, system.ReadAll(path));
  const Status damaged = SqlError(sqlstate::kDataCorrupted, "file ", Quoted(path), " is damaged");
  const size_t line_end = contents.find('\n');
  if (!contents.starts_with(kHeading) || line_end == std::string::npos) return damaged;
  uint32_t version = 0;
  std::from_chars(&contents[kHeading.size()], &contents[line_end], version);
  if (version != kFormatVersion) {
    return SqlError(sqlstate::kObjectNotInPrerequisiteState, "data directory ", Quoted(directory),
                    " has format version ", version, ", but this server reads version ",
                    kFormatVersion);
  }
  if (!StripChecksum(contents) || contents.size() <= line_end) return damaged;
  Decoder decoder(std::string_view(contents).substr(line_end + 1));
  ControlFile control;
  control.segment_bytes = static_cast<uint32_t>(decoder.Number());
  control.salt = decoder.Number();
  control.redo = decoder.Number();
  control.durable = decoder.Number();
  control.file_table = decoder.Bytes();
  control.client_state = decoder.Bytes();
  if (!decoder.ok() || !std::has_single_bit(control.segment_bytes) ||
      control.segment_bytes < kMinSegmentBytes) {
    return damaged;
  }
  return control;
}

Status ControlFile::Write(FileSystem& system, const std::string& directory) const {
  std::string contents = Cat(kHeading, kFormatVersion, "\n");
  for (const uint64_t number : {uint64_t{segment_bytes}, salt, redo, durable}) {
    PutNumber(contents, number);
  }
  PutBytes(contents, file_table);
  PutBytes(contents, client_state);
  AppendChecksum(contents);
  return system.Replace(directory, kName, contents);
}

void ControlFile::ReserveNext(FileSystem& system, const std::string& directory) const {
  constexpr size_t kHeadroomBytes = 64 << 10;
  const auto draft = system.Open(Cat(directory, "/", kName, ".new"), OpenMode::kCreate);
  if (!draft.ok()) return;
  // What the file that has just been replaced gave back may be all the room there is.
  const size_t size = file_table.size() + client_state.size();
  if (!(*draft)->Reserve(0, 2 * size + kHeadroomBytes).ok())
    (*draft)->Reserve(0, size).IgnoreError();
}

}  // namespace tenon
