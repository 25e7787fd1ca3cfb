#include "write/stripe/word_collector.hpp"

#include "cbor/wire/utf8.hpp"
#include "index/stripe/words.hpp"

namespace cborseek {

void WordCollector::add(FieldReader& reader, size_t field) {
  const auto note = [&](const Scalar& value) {
    if (value.type == Scalar::Type::Text) addText(value.bytes);
    if (value.type == Scalar::Type::Number) addWord(kNumberWord);
    return !open_;
  };
  for (const Place place : reader.find(field).places) reader.someWithin(place, note);
}

void WordCollector::addText(ByteView text) {
  // Where case is ignored, U+017F and U+212A are letters of ASCII's words.
  if (!utf8::isAscii(text)) {
    for (const std::string_view letter : {"\xc5\xbf", "\xe2\x84\xaa"}) {
      if (asText(text).find(letter) != std::string_view::npos) spoilBlock();
    }
  }
  forEachWord(text, scratch_, [&](uint64_t hash) { addWord(hash); });
}

void WordCollector::addWord(uint64_t hash) {
  constexpr size_t kMostWordsInBlock = size_t{1} << 22;
  if (open_ && open_->size() == kMostWordsInBlock) spoilBlock();
  if (open_ && std::exchange(recent_[hash % recent_.size()], hash) != hash) open_->push_back(hash);
}

const WordCollector::Words& WordCollector::endBlock() {
  Words& words = blocks_.emplace_back(std::exchange(open_, std::vector<uint64_t>()));
  std::ranges::fill(recent_, 0);
  if (words) {
    std::ranges::sort(*words);
    words->erase(std::unique(words->begin(), words->end()), words->end());
    words->shrink_to_fit();
  }
  return words;
}

FilterRows WordCollector::filters() const {
  constexpr uint64_t kBitsPerWord = 20;
  std::vector<uint64_t> counts;
  counts.reserve(blocks_.size());
  for (const Words& words : blocks_) counts.push_back(words ? words->size() : 0);
  FilterRows rows(counts, kBitsPerWord);
  for (size_t block = 0; block < blocks_.size(); ++block) {
    const Words& words = blocks_[block];
    if (!words) rows.fill(block);
    for (const uint64_t hash : words ? std::span(*words) : std::span<const uint64_t>())
      rows.add(block, hash);
  }
  return rows;
}

}  // namespace cborseek
