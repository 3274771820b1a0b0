#include "core/base/arena.h"

#include <algorithm>

namespace tenon {
namespace {

constexpr size_t kFirstBlockBytes = 1024;
constexpr size_t kLargestBlockBytes = 512 * 1024;

}  // namespace

char* Arena::AllocateInNewBlock(size_t size) {
  if (size > kLargestBlockBytes / 4) {
    retired_bytes_ += size;
    return retired_.emplace_back(new char[size]).get();
  }
  const size_t previous = end_ - current_.get();
  const size_t block =
      std::clamp(2 * std::max(previous, size), kFirstBlockBytes, kLargestBlockBytes);
  if (current_ != nullptr) {
    retired_bytes_ += previous;
    retired_.push_back(std::move(current_));
  }
  current_.reset(new char[block]);
  next_ = current_.get() + size;
  end_ = current_.get() + block;
  return current_.get();
}

void Arena::ReleaseRetired() {
  retired_.clear();
  retired_bytes_ = 0;
}

}  // namespace tenon
