#include "storage/reader.hpp"

#include "base/error.hpp"

namespace cborseek {

ByteView Reader::slide(uint64_t offset, uint64_t length) {
  require(offset, length);
  return moveTo(source_->window({offset, offset + length}), offset);
}

ByteView Reader::readAhead(uint64_t offset, uint64_t ahead) {
  if (const ByteView bytes = loaded(offset); bytes.size() >= ahead) return bytes;
  require(offset, 1);
  return moveTo(source_->scanWindow({offset, offset + 1}, ahead), offset);
}

ByteView Reader::moveTo(Window window, uint64_t offset) {
  window_ = std::move(window);
  atEdge_ = false;
  window_.bytes =
      window_.bytes.first(std::min<uint64_t>(window_.bytes.size(), end_ - window_.begin));
  return window_.bytes.subspan(offset - window_.begin);
}

void Reader::failTruncated(uint64_t offset, uint64_t length) const {
  const uint64_t start = std::min(offset, end_);
  throw Error(code::kTruncated,
              "the data ends inside an item, which needs " +
                  std::to_string(length - (end_ - start)) + " or more further bytes",
              start);
}

}  // namespace cborseek
