#include "core/storage/checksum.h"

#include <xxhash.h>

#include "tenon/vector.h"

namespace tenon {
namespace {

constexpr size_t kChecksumOffset = sizeof(Lsn);

uint64_t PageChecksum(const char* bytes, FileId file, PageNumber page) {
  const uint64_t parts[] = {XXH3_64bits(bytes + kPageHeaderSize, kPageSize - kPageHeaderSize),
                            Load<Lsn>(bytes), uint64_t{file} << 32 | page};
  return XXH3_64bits(parts, sizeof parts);
}

}  // namespace

uint64_t Checksum(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

void SealPage(char* bytes, FileId file, PageNumber page, Lsn lsn) {
  Store(bytes, lsn);
  Store(bytes + kChecksumOffset, PageChecksum(bytes, file, page));
}

bool IsPageIntact(const char* bytes, FileId file, PageNumber page) {
  return Load<uint64_t>(bytes + kChecksumOffset) == PageChecksum(bytes, file, page);
}

void AppendChecksum(std::string& contents) {
  const uint64_t sum = Checksum(contents, 0);
  contents.append(reinterpret_cast<const char*>(&sum), sizeof sum);
}

bool StripChecksum(std::string& contents) {
  if (contents.size() < sizeof(uint64_t)) return false;
  const size_t size = contents.size() - sizeof(uint64_t);
  const auto sum = Load<uint64_t>(contents.data() + size);
  contents.resize(size);
  return sum == Checksum(contents, 0);
}

}  // namespace tenon
