#include "read/tape/tape_writer.hpp"

#include <optional>

#include "cbor/wire/tags.hpp"
#include "cbor/wire/utf8.hpp"
#include "read/tape/map_writer.hpp"

namespace cborseek {
namespace {

// From here on a byte string is copied once, by the binding, and not through the tape.
constexpr uint64_t kLargeBytes = 4096;
// V8's own limits: on the length of a string, and on the keys that an object takes in linear time.
constexpr uint64_t kLongestText = (uint64_t{1} << 29) - 24;
constexpr uint64_t kMostEntries = 8'000'000;
// Up to here a container's words are set aside before its children have been seen.
constexpr uint64_t kSmallCount = 127;
// What `loadedValue` may read.
constexpr size_t kLookAhead = kMaxHeadSize + kLongestMask;

CBORSEEK_INLINE bool isSmall(const Resolver& resolver, const Head& container) {
  return !container.indefinite &&
         container.argument <= std::min(kSmallCount, resolver.limits().maxElements);
}

[[noreturn]] void failTooLarge(uint64_t offset) {
  fail(code::kLimit, "the value is too large to build at once; read it through a cursor", offset);
}

}  // namespace

CBORSEEK_INLINE void TapeWriter::checkSize(const Resolver& resolver, uint64_t end) const {
  const uint64_t most = resolver.limits().maxItemBytes;
  if (&resolver == root_ && end > start_ + most)
    failLimit("the size of a value", "maxItemBytes", most, start_);
  if (tape_.words().size() > Tape::kMostWords * sizeof(Word)) failTooLarge(start_);
}

Tape::Word TapeWriter::text(ByteView bytes, uint64_t offset) {
  built_ += heap::kText;
  if (utf8::isAscii(bytes)) return tape_.asciiText(bytes);
  bool valid = true;
  const Word word = tape_.wideText(bytes, valid);
  if (!valid && !options_.replaceInvalidUtf8) utf8::failInvalid(offset);
  return word;
}

// Of a number or a simple value.
CBORSEEK_INLINE Tape::Word TapeWriter::scalar(const Head& head) {
  if (head.kind <= Kind::Negative) return tape_.integer(head.argument, head.kind == Kind::Negative);
  if (head.kind == Kind::Float) return tape_.number(head.number());
  if (head.argument < simple::kFalse || head.argument > simple::kUndefined) [[unlikely]]
    built_ += heap::kObject;
  return Tape::pack(Op::Simple, head.argument);
}

// Writes a number, a simple value or short ASCII text, and returns where it ends. Null for any
// other.
CBORSEEK_INLINE const uint8_t* TapeWriter::plainValue(const uint8_t* bytes, Word& word) {
  if (isShortText(bytes[0])) {
    const size_t length = bytes[0] - size_t{kEmptyText};
    const uint32_t known =
        length <= KnownTexts::kLongest ? knownTexts_.find(bytes, length) : KnownTexts::kUnknown;
    if (known != KnownTexts::kUnknown) {
      word = Tape::pack(Op::Known, known);
      return bytes + 1 + length;
    }
    built_ += heap::kText;
    word = tape_.shortAsciiText<2 * Vector::kSize>(bytes + 1, length);
    return word != 0 ? bytes + 1 + length : nullptr;
  }
  if (bytes[0] == initialByte(Kind::Text, 24) && bytes[1] <= kLongestMask) {
    const size_t length = bytes[1];
    built_ += heap::kText;
    word = length <= kLongestMask / 4   ? tape_.shortAsciiText<kLongestMask / 4>(bytes + 2, length)
           : length <= kLongestMask / 2 ? tape_.shortAsciiText<kLongestMask / 2>(bytes + 2, length)
                                        : tape_.shortAsciiText<kLongestMask>(bytes + 2, length);
    return word != 0 ? bytes + 2 + length : nullptr;
  }
  if (bytes[0] >= initialByte(Kind::Simple, simple::kFalse) &&
      bytes[0] <= initialByte(Kind::Simple, simple::kUndefined)) {
    word = Tape::pack(Op::Simple, bytes[0] & 31U);
    return bytes + 1;
  }
  if (bytes[0] == initialByte(Kind::Float, 27)) {
    word = tape_.number(std::bit_cast<double>(loadBig(bytes + 1, sizeof(double))));
    return bytes + 1 + sizeof(double);
  }
  if (bytes[0] >= initialByte(Kind::Bytes, 0) || (bytes[0] & 31) >= 28) return nullptr;
  const Head head = parseHead(bytes, 0);
  word = tape_.integer(head.argument, head.kind == Kind::Negative);
  return bytes + head.size;
}

// The other values that need no resolving.
CBORSEEK_APART TapeWriter::Written TapeWriter::otherValue(Resolver& resolver, const uint8_t* bytes,
                                                          uint64_t offset) {
  const Head head = parseHead(bytes, offset);
  const uint64_t body = offset + head.size;
  if (head.kind <= Kind::Negative || head.kind >= Kind::Simple) return {body, scalar(head)};
  if (head.kind == Kind::Tag && tag::isRecordId(head.argument))
    return record(resolver, offset, head.argument, parseHead(bytes + head.size, body), body);
  if (!head.isContainer() || !isSmall(resolver, head)) return resolved(resolver, {offset});
  return head.kind == Kind::Map ? smallMap(resolver, offset, body, head.argument)
                                : smallArray(resolver, offset, body, head.argument);
}

CBORSEEK_INLINE TapeWriter::Written TapeWriter::loadedValue(Resolver& resolver,
                                                            const uint8_t* bytes, uint64_t offset) {
  Word word = 0;
  const uint8_t* end = plainValue(bytes, word);
  return end != nullptr ? Written{offset + static_cast<uint64_t>(end - bytes), word}
                        : otherValue(resolver, bytes, offset);
}

// Writes the entries of a map for as long as their keys are the expected ones and their values are
// plain. It is a function of its own, so that its state stays in registers.
CBORSEEK_APART size_t TapeWriter::plainEntries(ByteView bytes, KeySets::Id& set, size_t& slot,
                                               size_t end) {
  if (bytes.size() < KeySets::Guess::kSize + kLookAhead) return 0;
  const uint8_t* at = bytes.data();
  const uint8_t* const last = at + bytes.size() - KeySets::Guess::kSize - kLookAhead;
  const KeySets::Set* const sets = &keySets_[KeySets::kEmpty];
  KeySets::Id reached = set;
  size_t next = slot;
  for (; next != end && at <= last; ++next) {
    const KeySets::Guess* guess = sets[reached].guesses.data();
    if (!guess->matches(at) && !(++guess)->matches(at)) break;
    Word word = 0;
    const uint8_t* after = plainValue(at + guess->size, word);
    if (after == nullptr) break;
    tape_.set(next, word);
    reached = guess->next;
    at = after;
  }
  set = reached;
  slot = next;
  return static_cast<size_t>(at - bytes.data());
}

CBORSEEK_INLINE TapeWriter::Written TapeWriter::value(Resolver& resolver, uint64_t offset) {
  const ByteView bytes = resolver.reader().loaded(offset);
  return bytes.size() >= kLookAhead ? loadedValue(resolver, bytes.data(), offset)
                                    : resolved(resolver, {offset});
}

TapeWriter::Written TapeWriter::value(Resolver& resolver, const Place& place) {
  return place.isPlain() ? value(resolver, place.offset) : resolved(resolver, place);
}

TapeWriter::Written TapeWriter::resolved(Resolver& resolver, const Place& place) {
  const Value value = resolver.resolve(place);
  if (value.kind <= Kind::Negative || value.kind >= Kind::Simple) return {value.end, scalar(value)};
  return composite(resolver, value);
}

void TapeWriter::addChild(Word word) {
  if (children_.size() == Tape::kMostWords) [[unlikely]]
    failTooLarge(start_);
  children_.push_back(word);
}

Tape::Word TapeWriter::closeChildren(Op op, std::initializer_list<uint64_t> header, size_t first) {
  const Word word = tape_.body(op, header, std::span(children_).subspan(first));
  children_.resize(first);
  return word;
}

// The commonest container of all, whose keys are mostly the expected ones.
TapeWriter::Written TapeWriter::smallMap(Resolver& resolver, uint64_t head, uint64_t body,
                                         uint64_t count) {
  const Resolver::Level level(resolver, head);
  const size_t first = tape_.reserve(1 + count);
  KeySets::Id set = KeySets::kEmpty;
  uint64_t offset = body;
  for (size_t slot = first + 1; slot <= first + count; ++slot) {
    offset += plainEntries(resolver.reader().loaded(offset), set, slot, first + count + 1);
    if (slot > first + count) break;
    const ByteView bytes = resolver.reader().loaded(offset);
    const KeySets::Guess* guess = keySets_[set].guesses.data();
    Written written{};
    if (bytes.size() >= KeySets::Guess::kSize + kLookAhead &&
        (guess->matches(bytes.data()) || (++guess)->matches(bytes.data()))) [[likely]] {
      set = guess->next;
      written = otherValue(resolver, &bytes[guess->size], offset + guess->size);
    } else {
      uint64_t after = offset;
      const bool isText = static_cast<Kind>(resolver.reader().byte(offset) >> 5) == Kind::Text;
      const std::optional<Key> key = isText ? std::optional(resolver.key(after)) : std::nullopt;
      const KeySets::Id next = key ? extend(set, *key) : KeySets::kEmpty;
      if (!key || next == KeySets::kEmpty) {
        const Value map = resolver.resolve({head});
        MapWriter rest(*this, resolver, map, false);
        rest.resume(set, first + 1, offset);
        written = rest.write();
        checkSize(resolver, written.end);
        return written;
      }
      keySets_.expect(std::exchange(set, next), *key, next);
      written = value(resolver, Place{after});
    }
    tape_.set(slot, written.word);
    offset = written.end;
  }
  tape_.set(first, set);
  built_ += heap::kObject + keySets_[set].indexedBytes;
  checkSize(resolver, offset);
  return {offset, Tape::pack(Op::Object, first)};
}

// Values end to end: the elements of an array, or those of a map whose keys are elsewhere.
TapeWriter::Written TapeWriter::smallList(Resolver& resolver, Op op, uint64_t header, uint64_t body,
                                          uint64_t count) {
  const size_t first = tape_.reserve(1 + count);
  tape_.set(first, header);
  uint64_t offset = body;
  for (size_t slot = first + 1; slot <= first + count; ++slot) {
    const Written written = value(resolver, offset);
    tape_.set(slot, written.word);
    offset = written.end;
  }
  built_ += heap::kObject;
  checkSize(resolver, offset);
  return {offset, Tape::pack(op, first)};
}

TapeWriter::Written TapeWriter::smallArray(Resolver& resolver, uint64_t head, uint64_t body,
                                           uint64_t count) {
  const Resolver::Level level(resolver, head);
  return smallList(resolver, Op::Array, count, body, count);
}

// A map of a dictionary log, whose values are the array at `content`.
TapeWriter::Written TapeWriter::record(Resolver& resolver, uint64_t tag, uint64_t id, Head array,
                                       uint64_t content) {
  if (array.isDefinite(Kind::Array) && array.argument <= resolver.limits().maxElements) {
    const KeyList& keys = resolver.keysOfRecord(id, tag);
    const KnownList known = knownLists_[keys.id() % knownLists_.size()];
    if (known.list == keys.id() && array.argument == keys.size()) [[likely]] {
      const Resolver::Level level(resolver, content);
      built_ += keySets_[known.set].indexedBytes;
      return smallList(resolver, Op::Object, known.set, content + array.size, array.argument);
    }
  }
  return resolved(resolver, {tag});
}

void TapeWriter::start(Resolver& resolver, uint64_t offset, DecodeOptions options) {
  constexpr size_t kKeptChildren = size_t{1} << 20;
  tape_.clear();
  if (children_.capacity() > kKeptChildren) children_ = std::vector<Word>();
  children_.clear();
  options_ = options;
  root_ = &resolver;
  start_ = offset;
  built_ = 0;
}

uint64_t TapeWriter::write(Resolver& resolver, const Place& place, DecodeOptions options) {
  start(resolver, place.offset, options);
  const uint64_t end = add(resolver, place);
  tape_.set(0, children_[0]);
  return end;
}

uint64_t TapeWriter::add(Resolver& resolver, const Place& place) {
  start_ = place.offset;
  if (resolver.reader().contains(start_, 1)) resolver.reader().atLeast(start_, 1);
  const Written written = value(resolver, place);
  checkSize(resolver, written.end);
  children_.push_back(written.word);
  return written.end;
}

void TapeWriter::write(Resolver& resolver, Key key, uint64_t offset, DecodeOptions options) {
  start(resolver, offset, options);
  tape_.set(0, this->key(resolver, key, offset));
}

TapeWriter::Written TapeWriter::composite(Resolver& resolver, const Value& value, bool asMap) {
  if (value.isString()) return string(resolver, value);
  if (value.kind == Kind::Map && value.arrangement == Arrangement::Plain && !asMap &&
      isSmall(resolver, value))
    return smallMap(resolver, value.head, value.body, value.argument);
  const Resolver::Level level(resolver, value.head);
  if (value.kind == Kind::Tag) return tagged(resolver, value);

  checkCount(resolver, value, value.argument);
  if (value.arrangement == Arrangement::Keyed && !asMap) {
    const KnownList known = knownLists_[value.keys->id() % knownLists_.size()];
    if (known.list == value.keys->id()) {
      built_ += keySets_[known.set].indexedBytes;
      return smallList(resolver, Op::Object, known.set, value.body, value.argument);
    }
  }
  const Written written = value.kind == Kind::Map ? MapWriter(*this, resolver, value, asMap).write()
                                                  : array(resolver, value);
  checkSize(resolver, written.end);
  return written;
}

TapeWriter::Written TapeWriter::string(Resolver& resolver, const Value& string) {
  checkSize(resolver, string.end);
  if (string.kind == Kind::Bytes) built_ += heap::kBytes;
  if (string.kind == Kind::Bytes && string.argument >= kLargeBytes && &resolver == root_)
    return {string.end, tape_.sourceBytes({string.body, string.body + string.argument})};

  const Resolver::Content content = resolver.content(string);
  checkSize(resolver, content.end);
  if (content.bytes.size() > kLongestText) {
    failLimit("the length of a string", "JavaScript's own", kLongestText, string.head);
  }
  if (string.kind == Kind::Bytes) return {content.end, tape_.bytes(content.bytes)};
  const Word word = text(content.bytes, string.head);
  if (!string.keyword || !options_.preserveKeywords) return {content.end, word};
  built_ += heap::kObject;
  return {content.end, tape_.body(Op::Keyword, {word})};
}

TapeWriter::Written TapeWriter::array(Resolver& resolver, const Value& array) {
  const size_t first = children_.size();
  Children elements(resolver, array);
  while (elements.next()) {
    if (array.indefinite) checkCount(resolver, array, elements.position() + 1);
    const Written written = array.arrangement == Arrangement::Plain
                                ? value(resolver, elements.offset())
                                : resolved(resolver, elements.value());
    addChild(written.word);
    elements.pass(written.end);
  }
  built_ += heap::kObject;
  if (elements.position() > heap::kLongArray) [[unlikely]]
    built_ += heap::kLongArrayElement * elements.position();
  return {elements.offset(), closeChildren(Op::Array, {elements.position()}, first)};
}

TapeWriter::Written TapeWriter::tagged(Resolver& resolver, const Value& tag) {
  // An object would reorder keys that look like integers.
  const Value map = tag.argument == tag::kMap ? resolver.resolve({tag.body}) : tag;
  const Written content =
      map.kind == Kind::Map ? composite(resolver, map, true) : value(resolver, Place{tag.body});
  built_ += tagCost(tag.argument, content.word);
  return {content.end, tape_.body(Op::Tag, {tape_.integer(tag.argument), tape_.integer(tag.head),
                                            content.word})};
}

// What a tag adds to the cost of its content.
uint64_t TapeWriter::tagCost(uint64_t number, Word content) const {
  if (number != tag::kSet && number != tag::kBignum && number != tag::kNegativeBignum)
    return heap::kTagged;
  const auto op = static_cast<Op>(content % (1U << Tape::kOpBits));
  if (op == Op::Array)
    return heap::kTable + heap::kSetElement * tape_.get(content >> Tape::kOpBits);
  // The words of a short byte string have paid for it.
  return op == Op::Part ? heap::kBignumByte * tape_.parts().back().span.size() : 0;
}

Tape::Word TapeWriter::key(Resolver& resolver, Key key, uint64_t offset) {
  if (key.isNamed() && key.name().size() <= kLongestText) {
    // V8 keeps a copy of its own of each property's name.
    built_ += 2 * key.name().size();
    const Word name = text(asBytes(key.name()), offset);
    return key.type() == Key::Type::Keyword ? tape_.body(Op::Keyword, {name}) : name;
  }
  const auto own = std::make_unique<KeyResolver>(resolver, key);
  try {
    return value(**own, Place{}).word;
  } catch (Error& error) {
    error.offset = offset;
    throw;
  }
}

void TapeWriter::checkCount(Resolver& resolver, const Value& container, uint64_t count) const {
  const uint64_t most = resolver.limits().maxElements;
  if (count <= most && (count <= kMostEntries || container.kind != Kind::Map)) [[likely]]
    return;
  // A count that the data cannot hold is a cut or a flipped bit, and the skipper says which.
  if (!container.indefinite && !resolver.reader().contains(container.body, count))
    skip(resolver.reader(), container.head);
  if (count > most) failLimit("the number of entries", "maxElements", most, container.head);
  failLimit("the number of keys", "JavaScript's own; a cursor has none", kMostEntries,
            container.head);
}

void TapeWriter::forget() {
  knownTexts_.clear();
  keySets_.clear();
  knownLists_.fill({});
}

}  // namespace cborseek
