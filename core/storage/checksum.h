#ifndef TENON_CORE_STORAGE_CHECKSUM_H_
#define TENON_CORE_STORAGE_CHECKSUM_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "core/storage/page.h"

namespace tenon {

uint64_t Checksum(std::string_view bytes, uint64_t seed);

// Fills in a page's header. The checksum covers the LSN, the file id and the page number too.
void SealPage(char* bytes, FileId file, PageNumber page, Lsn lsn);
bool IsPageIntact(const char* bytes, FileId file, PageNumber page);

// For small files: adds a checksum to `contents`; checks and removes it.
void AppendChecksum(std::string& contents);
bool StripChecksum(std::string& contents);

}  // namespace tenon

#endif  // TENON_CORE_STORAGE_CHECKSUM_H_
