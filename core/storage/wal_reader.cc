#include "core/storage/wal_reader.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "tenon/vector.h"

namespace tenon {
namespace {

constexpr size_t kWindowBytes = 1 << 20;
// Of a segment that no crash can have left a tail in, this much is enough to tell if it was used.
constexpr size_t kProbeBytes = 64 << 10;

}  // namespace

StatusOr<const char*> WalReader::Bytes(Lsn position, size_t size) {
  if (position >= window_start_ && position + size <= window_start_ + window_.size()) {
    return window_.data() + (position - window_start_);
  }
  const uint64_t segment_bytes = identity_.segment_bytes;
  const bool sequential = position <= position_;
  window_start_ = position;
  window_.assign(sequential ? std::max(size, std::min(kWindowBytes, segment_bytes)) : size, '\0');
  for (size_t done = 0; done < window_.size();) {
    const uint64_t segment = (position + done) / segment_bytes;
    const uint64_t offset = (position + done) % segment_bytes;
    const size_t part = std::min(window_.size() - done, segment_bytes - offset);
    auto file = system_.Open(identity_.SegmentPath(segment), OpenMode::kExisting);
    if (file.ok()) {
      // A killed server may have left records unsynced. Pages must not get ahead of them.
      if (sequential && last_synced_segment_ < segment) {
        RETURN_IF_ERROR((*file)->Sync());
        last_synced_segment_ = segment;
      }
      RETURN_IF_ERROR((*file)->Read(offset, {&window_[done], part}).status());
    } else if (!HasSqlState(file.status(), sqlstate::kUndefinedFile)) {
      return file.status();
    }
    done += part;
  }
  return window_.data();
}

StatusOr<std::optional<RecordHeader>> WalReader::ReadRecord(Lsn position) {
  ASSIGN_OR_RETURN(const char* bytes, Bytes(position, sizeof(RecordHeader)));
  const auto header = Load<RecordHeader>(bytes);
  if (header.position != position || header.payload_size == 0 ||
      header.payload_size > kMaxPayloadBytes) {
    return std::nullopt;
  }
  ASSIGN_OR_RETURN(bytes, Bytes(position, sizeof header + header.payload_size));
  const uint64_t sum = identity_.PayloadChecksum({bytes + sizeof header, header.payload_size});
  if (header.checksum != identity_.RecordChecksum(header, sum)) return std::nullopt;
  return header;
}

StatusOr<std::optional<std::string_view>> WalReader::Next() {
  ASSIGN_OR_RETURN(const std::optional<RecordHeader> header, ReadRecord(position_));
  if (!header.has_value()) return std::nullopt;
  const char* payload = window_.data() + (position_ - window_start_) + sizeof(RecordHeader);
  position_ += RecordSize(header->payload_size);
  return std::string_view(payload, header->payload_size);
}

Status WalReader::Damaged(Lsn position) const {
  return SqlError(sqlstate::kDataCorrupted, "damaged log record in file ",
                  Quoted(identity_.SegmentPath(position / identity_.segment_bytes)), " at offset ",
                  position % identity_.segment_bytes);
}

Status WalReader::FindStrays(Lsn start, Lsn end, std::vector<Lsn>& strays) {
  std::vector<Lsn> candidates;
  for (Lsn chunk = start; chunk < end; chunk += kWindowBytes) {
    const size_t size = std::min(kWindowBytes, end - chunk);
    ASSIGN_OR_RETURN(const char* bytes, Bytes(chunk, size));
    candidates.clear();
    for (size_t at = 0; at < size; at += sizeof(Lsn)) {
      Lsn word = 0;
      std::memcpy(&word, bytes + at, sizeof word);
      if (word == chunk + at) candidates.push_back(word);
    }
    for (const Lsn candidate : candidates) {
      ASSIGN_OR_RETURN(const std::optional<RecordHeader> header, ReadRecord(candidate));
      if (!header.has_value()) continue;
      if (candidate - header->durable_gap >= bad_record_end_) return Damaged(position_);
      strays.push_back(candidate);
    }
  }
  return OkStatus();
}

Status WalReader::FinishTail(Lsn known_durable) {
  if (position_ < known_durable) return Damaged(position_);
  const uint64_t segment_bytes = identity_.segment_bytes;
  // A sync at the end of a segment may have covered only the start of the bad record.
  ASSIGN_OR_RETURN(const char* bytes, Bytes(position_, sizeof(RecordHeader)));
  const auto bad = Load<RecordHeader>(bytes);
  const bool plausible = bad.position == position_ && bad.payload_size <= kMaxPayloadBytes;
  bad_record_end_ = position_ + RecordSize(plausible ? bad.payload_size : 1);
  const uint64_t current = position_ / segment_bytes;
  const uint64_t last_with_tail = (position_ + RecordSize(kMaxPayloadBytes)) / segment_bytes;
  ASSIGN_OR_RETURN(const std::vector<std::string> names, system_.List(identity_.directory));
  std::vector<Lsn> strays;
  for (const std::string& name : names) {
    const std::optional<uint64_t> segment = WalIdentity::ParseSegmentName(name);
    if (!segment.has_value() || *segment < current) continue;
    ASSIGN_OR_RETURN(const std::unique_ptr<File> file,
                     system_.Open(identity_.SegmentPath(*segment), OpenMode::kExisting));
    ASSIGN_OR_RETURN(uint64_t size, file->Size());
    if (*segment > last_with_tail) size = std::min(size, kProbeBytes);
    const Lsn start = *segment * segment_bytes;
    RETURN_IF_ERROR(FindStrays(std::max(start, position_ + 8), start + size - size % 8, strays));
  }
  return Erase(strays);
}

// A stray record could line up with those written from now on, and be replayed after them.
Status WalReader::Erase(const std::vector<Lsn>& strays) {
  const uint64_t segment_bytes = identity_.segment_bytes;
  constexpr char kZeros[sizeof(Lsn)] = {};
  for (size_t i = 0; i < strays.size();) {
    const uint64_t segment = strays[i] / segment_bytes;
    ASSIGN_OR_RETURN(const std::unique_ptr<File> file,
                     system_.Open(identity_.SegmentPath(segment), OpenMode::kExisting));
    for (; i < strays.size() && strays[i] / segment_bytes == segment; ++i) {
      RETURN_IF_ERROR(file->Write(strays[i] % segment_bytes, {kZeros, sizeof kZeros}));
    }
    RETURN_IF_ERROR(file->Sync());
  }
  return OkStatus();
}

}  // namespace tenon
