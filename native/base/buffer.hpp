#pragma once

#include <memory>
#include <utility>

#include "base/bytes.hpp"

namespace cborseek {

// Growable output bytes. Unlike `std::vector`, it does not zero what is about to be overwritten.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(ByteView bytes) { append(bytes); }
  Buffer(const Buffer& other) : Buffer(other.view()) {}
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() = default;

  uint8_t* data() { return data_.get(); }
  const uint8_t* data() const { return data_.get(); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  ByteView view() const { return {data_.get(), size_}; }

  // Makes room for `length` more bytes and returns where they start. The size does not change.
  uint8_t* room(size_t length) {
    if (length > capacity_ - size_) [[unlikely]]
      grow(length);
    return data_.get() + size_;
  }

  // Keeps `length` bytes that were written into `room`.
  void commit(size_t length) { size_ += length; }

  // Adds `length` bytes for the caller to fill.
  uint8_t* extend(size_t length) {
    uint8_t* start = room(length);
    size_ += length;
    return start;
  }

  void push(uint8_t byte) { *extend(1) = byte; }
  void append(std::string_view text) { append(asBytes(text)); }
  void append(ByteView bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }
  void appendLittle(uint64_t value, size_t width) {
    store(room(sizeof value), value);
    size_ += width;
  }
  void appendBig(uint64_t value, size_t width) {
    appendLittle(swapBytes(value << (64 - 8 * width)), width);
  }

  void truncate(size_t size) { size_ = std::min(size_, size); }

  // Empties the buffer, and gives its memory back if one large value inflated it.
  void clear() {
    size_ = 0;
    if (capacity_ > kKeptCapacity) [[unlikely]]
      *this = Buffer();
  }

 private:
  static constexpr size_t kKeptCapacity = size_t{8} << 20;

  void grow(size_t length);
  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

  std::unique_ptr<uint8_t[]> data_;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace cborseek
