#include "formats/cbson/arrays.hpp"

namespace cborseek::cbson {

std::optional<Element> Arrays::walk(Reader& in, const Element& array, uint64_t position,
                                    uint64_t& length) {
  constexpr uint64_t kStride = 32;
  constexpr size_t kKeptArrays = 256;
  Elements elements(in, array);
  uint64_t at = 0;
  if (const auto known = anchors_.find(array.span.begin); known != anchors_.end()) {
    const uint64_t passed = std::min<uint64_t>(position / kStride, known->second.size());
    if (passed != 0) elements.seek(known->second[passed - 1]);
    at = passed * kStride;
  }
  for (; const std::optional<Element> element = elements.next(); ++at) {
    if (at == position) return element;
    if ((at + 1) % kStride != 0) continue;
    if (anchors_.size() >= kKeptArrays && !anchors_.contains(array.span.begin)) anchors_.clear();
    std::vector<uint64_t>& anchors = anchors_[array.span.begin];
    if (anchors.size() == at / kStride) anchors.push_back(element->span.end);
  }
  length = at;
  return {};
}

uint64_t Arrays::length(Reader& in, const Element& array) {
  uint64_t length = 0;
  walk(in, array, UINT64_MAX, length);
  return length;
}

std::optional<Element> Arrays::element(Reader& in, const Element& array, int64_t position) {
  if (array.type != Type::Array) return {};
  if (position < 0) position += static_cast<int64_t>(length(in, array));
  uint64_t ignored = 0;
  return position < 0 ? std::nullopt : walk(in, array, static_cast<uint64_t>(position), ignored);
}

}  // namespace cborseek::cbson
