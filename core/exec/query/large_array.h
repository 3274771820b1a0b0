#ifndef TENON_CORE_EXEC_QUERY_LARGE_ARRAY_H_
#define TENON_CORE_EXEC_QUERY_LARGE_ARRAY_H_

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace tenon {

// Memory that grows with no second copy. Once large it is mapped by itself, in huge pages where
// those are allowed: random reads then miss the TLB less, and freeing it gives it back at once.
class LargeBlock {
 public:
  LargeBlock() = default;
  LargeBlock(LargeBlock&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), bytes_(std::exchange(other.bytes_, 0)) {}
  ~LargeBlock() { Resize(0); }

  // Keeps what fits of the contents. New bytes are arbitrary.
  void Resize(size_t bytes);

  void* data() const { return data_; }
  size_t bytes() const { return bytes_; }
  // The memory that it takes when the first `used` bytes have been written.
  size_t Footprint(size_t used) const;

 private:
  void* data_ = nullptr;
  size_t bytes_ = 0;
};

// A fixed number of plain values in a LargeBlock.
template <typename T>
class LargeArray {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // Makes it `size` arbitrary values. A little spare room is kept, for a steady state.
  void Reset(size_t size) {
    constexpr size_t kKeptBytes = 32 << 10;
    const size_t bytes = size * sizeof(T);
    if (bytes > block_.bytes() || block_.bytes() > std::max(2 * bytes, kKeptBytes)) {
      block_.Resize(0);
      block_.Resize(bytes);
    }
    size_ = size;
  }
  void Assign(size_t size, const T& value) {
    Reset(size);
    std::fill_n(data(), size, value);
  }

  T* data() const { return static_cast<T*>(block_.data()); }
  T* begin() const { return data(); }
  T* end() const { return data() + size_; }
  T& operator[](size_t position) const { return data()[position]; }
  size_t size() const { return size_; }

 private:
  LargeBlock block_;
  size_t size_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_EXEC_QUERY_LARGE_ARRAY_H_
