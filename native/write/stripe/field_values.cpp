#include "write/stripe/field_values.hpp"

#include <cmath>

#include "index/stripe/head.hpp"

namespace cborseek {

bool FieldValues::addSpelled(Row row, std::string_view text) {
  const std::optional<Instant> time = TimeText::readRfc3339(text);
  const std::optional<int64_t> nanos = time ? PlainValue::nanosOf(*time) : std::nullopt;
  if (!nanos) return false;
  if (leastText_.empty()) leastText_ = text;
  if (text >= mostText_) mostText_ = text;
  else if (text < leastText_) leastText_ = text;
  addNumber(row, kSpelledTime, *nanos);
  return true;
}

void FieldValues::addFound(Row row, FieldReader& reader, Found found) {
  constexpr size_t kLongestNumber = 64;
  bool isSingle = !found.spread;
  bool isDate = true;
  if (found.meaning == nullptr) {
    // A map that is a time is still a map to a group, and a UUID still has its tag.
    const Value value = reader.open(found.places[0]);
    isSingle = isSingle && !value.isContainer() && !value.isTag(tag::kUuid);
    isDate = isSingle && value.isTag(tag::kDateEpoch);
  }
  scratch_.clear();
  scratch_.push(kBreak);
  scratch_.push(0);
  bool isKnown = true;
  std::optional<int64_t> nanos;
  reader.forEach(found, [&](const Scalar& stored) {
    const Scalar value = stored.derived ? stored.preferringFloat() : stored;
    if (value.type == Scalar::Type::Instant) nanos = PlainValue::nanosOf(value.instant);
    if (value.type == Scalar::Type::Number)
      isKnown &= value.bytes.size() <= kLongestNumber && value.form != Scalar::Form::Fraction;
    if (value.type == Scalar::Type::Other) isSingle = false;
    else if (isKnown) appendScalar(scratch_, value);
  });
  scratch_.data()[1] = isSingle ? 1 : 0;
  if (isDate && nanos) addNumber(row, kTime, *nanos);
  else items_.push({row, isKnown ? enterScratch() : ValueCode{kUnknown}});
}

ValueCode FieldValues::enterScratch() {
  scratch_.room(HashedKey::kSlack);
  entries_.number(std::array{HashedKey::of(scratch_.view())}, numbered_);
  return static_cast<ValueCode>(kFirstEntry + numbered_[0]);
}

void FieldValues::endBlock(size_t block) {
  entries_.number(pending_.all(), numbered_);
  const uint32_t* number = numbered_.data();
  for (Item& item : items_.all().last(
           numbered_.empty() ? 0 : items_.size() - (ends_.empty() ? 0 : ends_.back().items))) {
    if (item.code == kPending) item.code = static_cast<ValueCode>(kFirstEntry + *number++);
  }
  pending_.clear();
  ends_.resize(block, ends_.empty() ? End() : End{ends_.back().items, ends_.back().numbers});
  ends_.push_back(
      {items_.size(), numbers_.size(), std::string(leastText_), std::string(mostText_)});
  leastText_ = mostText_ = {};
  if (block != 0) return;
  // Most fields go on as they began, and growing would copy them.
  items_.reserve(items_.size() * StripeHead::kMostBlocks);
  numbers_.reserve(numbers_.size() * StripeHead::kMostBlocks);
}

void FieldValues::finish(size_t blocks, uint64_t spoiled) {
  ends_.resize(blocks, {items_.size(), numbers_.size()});
  spoiled_ = spoiled;
  enterFewNumbers();
  entries_.freeze(kSlack);
}

bool FieldValues::hasTokens() const {
  constexpr size_t kSampled = 16;
  constexpr size_t kLongestToken = 66;
  const size_t sampled = std::min(kSampled, entries_.size());
  size_t tokens = 0;
  for (size_t number = 0; number < sampled; ++number) {
    const ByteView entry = entries_.keys()[number];
    const bool isToken =
        entry.size() <= kLongestToken &&
        (entry[0] == kBreak || static_cast<Kind>(entry[0] >> 5) == Kind::Text) &&
        (entry[0] == kBreak ||
         asText(entry).find_first_of(" /,", headSize(entry[0])) == std::string_view::npos);
    tokens += isToken ? 1 : 0;
  }
  return 2 * tokens > sampled;
}

// Codes pack a few numbers tighter than their range does, and let a summary count each. A float
// that is no short decimal is so wide that even thousands are few.
void FieldValues::enterFewNumbers() {
  if (numbers_.size() == 0) return;
  const auto isWide = [](int64_t bits) {
    const double millionths = std::round(std::bit_cast<double>(bits) * 1e6);
    return millionths / 1e6 != std::bit_cast<double>(bits);
  };
  const Item first = *std::ranges::find_if(items_.all(), hasNumber, &Item::code);
  const size_t few = first.code == kFloat && isWide(numbers_.all()[0]) ? 4096 : 256;
  const auto slotBits = static_cast<unsigned>(std::bit_width(2 * few));
  struct Slot {
    int64_t number;
    ValueCode kind;
    ValueCode entry;
  };
  std::vector<Slot> slots(size_t{1} << slotBits);
  const auto slotOf = [&](ValueCode kind, int64_t number) -> Slot& {
    for (size_t at = static_cast<uint64_t>(number) * 0x9e3779b97f4a7c15U >> (64 - slotBits);;
         ++at) {
      Slot& slot = slots[at & (slots.size() - 1)];
      if ((slot.number == number && slot.kind == kind) || slot.kind == kUnknown) return slot;
    }
  };

  size_t distinct = 0;
  const int64_t* number = numbers_.all().data();
  for (const Item item : items_.all()) {
    if (!hasNumber(item.code)) continue;
    Slot& slot = slotOf(item.code, *number++);
    if (slot.kind != kUnknown) continue;
    if (item.code > kFloat || ++distinct > few) return;
    slot = {number[-1], item.code, kUnknown};
  }

  number = numbers_.all().data();
  for (Item& item : items_.all()) {
    if (!hasNumber(item.code)) continue;
    Slot& slot = slotOf(item.code, *number++);
    if (slot.entry == kUnknown) {
      scratch_.clear();
      if (slot.kind == kInteger) appendScalar(scratch_, Scalar::signedInteger(slot.number));
      else appendDouble(scratch_, std::bit_cast<double>(slot.number));
      slot.entry = enterScratch();
    }
    item.code = slot.entry;
  }
  numbers_ = {};
  for (End& end : ends_) end.numbers = 0;
}

FieldValues::Part FieldValues::operator[](size_t block) const {
  const End& end = ends_[block];
  const size_t items = block == 0 ? 0 : ends_[block - 1].items;
  const size_t numbers = block == 0 ? 0 : ends_[block - 1].numbers;
  return {items_.all().subspan(items, end.items - items),
          numbers_.all().subspan(numbers, end.numbers - numbers), end.leastText, end.mostText,
          (spoiled_ >> block & 1) != 0};
}

}  // namespace cborseek
