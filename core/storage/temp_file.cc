#include "core/storage/temp_file.h"

#include "core/storage/file_table.h"
#include "core/storage/storage.h"

namespace tenon {

TempFile::TempFile(Storage& storage) : file_(storage.files().CreateTemporary()) {}

TempFile::~TempFile() { file_->storage().files().Unlink(*file_); }

Status TempFile::Append(std::string_view bytes) {
  ASSIGN_OR_RETURN(const auto descriptor,
                   file_->storage().files().Descriptor(*file_, OpenMode::kCreate));
  RETURN_IF_ERROR(descriptor->Write(size_, bytes));
  size_ += bytes.size();
  return OkStatus();
}

Status TempFile::Read(uint64_t offset, std::span<char> into) const {
  if (into.empty()) return OkStatus();
  ASSIGN_OR_RETURN(const auto descriptor,
                   file_->storage().files().Descriptor(*file_, OpenMode::kExisting));
  ASSIGN_OR_RETURN(const size_t size, descriptor->Read(offset, into));
  if (size == into.size()) return OkStatus();
  return SqlError(sqlstate::kIoError, "temporary file ", Quoted(file_->name()), " is too short");
}

}  // namespace tenon
