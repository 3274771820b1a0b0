#include "plugins/sqljson/document/builder.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string_view>

#include "plugins/sqljson/document/printer.h"

namespace tenon::sqljson {
namespace {

// Closing a container moves its contents, so a huge value deep down would take minutes.
constexpr size_t kMaxBytesMoved = 16 * kMaxValueBytes;

}  // namespace

Builder& Builder::Reset(Duplicates duplicates) {
  bytes_.clear();
  starts_.clear();
  open_.clear();
  bytes_moved_ = 0;
  duplicates_ = duplicates;
  ClearFault();
  return *this;
}

bool Builder::StartPiece() {
  if (bytes_.size() + starts_.size() * sizeof(uint32_t) > kMaxValueBytes) Fail(kTooLarge);
  if (fault()) return false;
  starts_.push_back(bytes_.size());
  return true;
}

std::string_view Builder::Piece(size_t i) const {
  return {bytes_.data() + starts_[i],
          (i + 1 < starts_.size() ? starts_[i + 1] : bytes_.size()) - starts_[i]};
}

void Builder::Begin(Kind container) {
  if (open_.size() == kMaxDepth) Fail(kTooDeep);
  if (StartPiece()) open_.push_back({container, starts_.size(), bytes_.size()});
}

void Builder::SortMembers(size_t first_piece) {
  order_.clear();
  for (size_t i = first_piece; i < starts_.size(); i += 2) order_.push_back(i);
  std::sort(order_.begin(), order_.end(), [&](size_t a, size_t b) {
    if (Piece(a) != Piece(b)) return KeyBefore(Piece(a), Piece(b));
    return duplicates_ == Duplicates::kKeepFirst ? a < b : a > b;
  });
  const auto end = std::unique(order_.begin(), order_.end(),
                               [&](size_t a, size_t b) { return Piece(a) == Piece(b); });
  if (end != order_.end() && duplicates_ == Duplicates::kRefuse) Fail(kDuplicateKey);
  order_.erase(end, order_.end());
  for (size_t i = 0, count = order_.size(); i < count; ++i) order_.push_back(order_[i] + 1);
}

void Builder::End() {
  if (fault()) return;
  const Open open = open_.back();
  open_.pop_back();
  if (open.kind == Kind::kObject) {
    SortMembers(open.first_piece);
  } else {
    order_.resize(starts_.size() - open.first_piece);
    std::iota(order_.begin(), order_.end(), open.first_piece);
  }
  size_t size = 0;
  for (const size_t i : order_) size += Piece(i).size();
  const int shift = size <= UINT8_MAX ? 0 : size <= UINT16_MAX ? 1 : 2;
  const auto put = [&](size_t entry) {
    scratch_.append(reinterpret_cast<const char*>(&entry), size_t{1} << shift);
  };

  scratch_.assign(1, static_cast<char>(static_cast<int>(open.kind) | shift << 4));
  put(open.kind == Kind::kObject ? order_.size() / 2 : order_.size());
  size_t end = 0;
  for (const size_t i : order_) put(end += Piece(i).size());
  for (const size_t i : order_) scratch_ += Piece(i);
  starts_.resize(open.first_piece);
  bytes_.resize(open.start);
  bytes_ += scratch_;
  bytes_moved_ += size;
  if (bytes_moved_ > kMaxBytesMoved) Fail(kTooLarge);
}

void Builder::Key(std::string_view key) {
  if (StartPiece()) bytes_ += key;
}

void Builder::String(std::string_view text) {
  if (StartPiece()) (bytes_ += static_cast<char>(Kind::kString)) += text;
}

void Builder::Number(std::string_view digits) {
  if (const std::optional<decimal::SmallDecimal> small = decimal::ParseSmall(digits)) {
    const Bytes stored = decimal::StoreSmall(*small);
    if (StartPiece()) (bytes_ += static_cast<char>(Kind::kNumber)) += View(stored);
    return;
  }
  const decimal::DecimalOr number = decimal::Parse(digits);
  number.ok() ? Number(*number) : Fail({number.failure().sqlstate, number.failure().message});
}

void Builder::Number(const decimal::Decimal& number) {
  if (StartPiece()) number.AppendStored(bytes_ += static_cast<char>(Kind::kNumber));
}

void Builder::Value(Json json) {
  if (!IsDateTime(json.kind())) return Verbatim(json);
  scratch_.clear();
  PrintDateTime(scratch_, json.kind(), json.datetime());
  String(scratch_);
}

void Builder::Verbatim(Json json) {
  if (json.DeeperThan(kMaxDepth - static_cast<int>(open_.size()))) Fail(kTooDeep);
  if (StartPiece()) bytes_ += json.bytes();
}

}  // namespace tenon::sqljson
