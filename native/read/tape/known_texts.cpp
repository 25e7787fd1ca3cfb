#include "read/tape/known_texts.hpp"

#include "cbor/wire/head.hpp"

namespace cborseek {

std::string KnownTexts::text(size_t number) const {
  if (number >= slots_.size() || slots_[number].back < kKnown) return {};
  const auto item = std::bit_cast<std::array<uint8_t, sizeof(Slot)>>(slots_[number]);
  return std::string(asText(ByteView(item).subspan(1, item[0] - size_t{kEmptyText})));
}

}  // namespace cborseek
