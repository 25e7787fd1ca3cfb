#include "base/buffer.hpp"

namespace cborseek {

void Buffer::grow(size_t length) {
  if (length > SIZE_MAX / 2 - size_) throw std::bad_alloc();
  const size_t capacity = std::max({size_ + length, 2 * capacity_, size_t{64}});
  std::unique_ptr<uint8_t[]> larger(new uint8_t[capacity]);
  if (size_ != 0) std::memcpy(larger.get(), data_.get(), size_);
  data_ = std::move(larger);
  capacity_ = capacity;
}

}  // namespace cborseek
