#include "read/tape/key_sets.hpp"

#include "cbor/wire/utf8.hpp"
#include "read/tape/heap_cost.hpp"

namespace cborseek {
namespace {

constexpr size_t kLongestName = 64;
// V8 keeps a larger object literal as a hash table, which a constructor does not speed up.
constexpr size_t kMostKeys = 127;

}  // namespace

void KeySets::learn(Id parent, Key key) {
  const std::string_view name = key.name();
  if (full() || name.size() > kLongestName || sets_[parent].size == kMostKeys) return;
  // These need the care that JavaScript gives to keys that the tape spells out.
  if (name == "__proto__" || !utf8::isValid(asBytes(name))) return;
  for (Id id = parent; id != kEmpty; id = sets_[id].parent) {
    if (sets_[id].name == name) return;
  }

  const Print print(name);
  const auto probes = std::span(slots_).subspan(print.slot(parent), kProbes);
  const auto free = std::ranges::find(probes, kEmpty);
  if (free == probes.end()) return;
  *free = static_cast<uint16_t>(sets_.size());
  const bool keyword = key.type() == Key::Type::Keyword;
  sets_.push_back({{},
                   print.front,
                   print.back,
                   parent,
                   static_cast<uint8_t>(name.size()),
                   static_cast<uint8_t>(sets_[parent].size + 1),
                   keyword,
                   keyword || sets_[parent].anyKeyword,
                   heap::withKey(sets_[parent].indexedBytes, name),
                   std::string(name)});
}

void KeySets::expect(Id parent, Key key, Id next) {
  const ByteView encoded = key.encoded();
  if (key.type() != Key::Type::Text || encoded.size() > Guess::kSize) return;
  std::array<Guess, 2>& guesses = sets_[parent].guesses;
  if (guesses[0].next == next) return;
  guesses[1] = guesses[0];
  guesses[0] = {{}, {}, next, static_cast<uint32_t>(encoded.size())};
  std::memcpy(guesses[0].words.data(), encoded.data(), encoded.size());
  std::memset(guesses[0].mask.data(), 0xff, encoded.size());
}

void KeySets::clear() {
  sets_.assign(1, {});
  slots_.assign((size_t{1} << kSlotBits) + kProbes, kEmpty);
}

}  // namespace cborseek
