#include "read/tape/tape_writer.hpp"

#include <optional>
#include <set>

#include "cbor/wire/tags.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek {
namespace {

// From here on a byte string is copied once, by the binding, and not through the tape.
constexpr uint64_t kLargeBytes = 4096;
// V8's own limits: on the length of a string, and on the keys that an object takes in linear time.
constexpr uint64_t kLongestText = (uint64_t{1} << 29) - 24;
constexpr uint64_t kMostEntries = 8'000'000;
// JavaScript indexes the tape with 32-bit integers.
constexpr uint64_t kLargestTape = uint64_t{1} << 31;

}  // namespace

CBORSEEK_INLINE void TapeWriter::text(ByteView bytes, uint64_t offset) {
  built_ += heap::kText;
  if (utf8::isAscii(bytes)) [[likely]]
    return tape_.asciiText(bytes);
  if (!tape_.wideText(bytes) && !options_.replaceInvalidUtf8) utf8::failInvalid(offset);
}

CBORSEEK_INLINE void TapeWriter::simple(uint64_t value) {
  tape_.op(Op::Simple, value);
  constexpr uint64_t kFalse = 20;
  constexpr uint64_t kUndefined = 23;
  if (value < kFalse || value > kUndefined) [[unlikely]]
    built_ += heap::kObject;
}

// Returns false, having written nothing, for a string, a container or a tag.
CBORSEEK_INLINE bool TapeWriter::scalar(const Head& head) {
  if (head.kind <= Kind::Negative) tape_.integer(head.argument, head.kind == Kind::Negative);
  else if (head.kind == Kind::Float) tape_.number(head.number());
  else if (head.kind == Kind::Simple) simple(head.argument);
  else return false;
  return true;
}

// Most values are scalars that need no resolving.
CBORSEEK_INLINE uint64_t TapeWriter::value(Resolver& resolver, Place place) {
  const ByteView bytes = resolver.reader().loaded(place.offset);
  if (bytes.size() >= kMaxHeadSize + Tape::kShortText && place.isPlain()) [[likely]] {
    const Head head = parseHead(bytes.data(), place.offset);
    if (head.isDefinite(Kind::Text) && head.argument <= Tape::kShortText) [[likely]] {
      const bool written = tape_.shortAsciiText(&bytes[head.size], head.argument);
      if (written) [[likely]] {
        built_ += heap::kText;
        return place.offset + head.size + head.argument;
      }
    } else if (scalar(head)) {
      return place.offset + head.size;
    }
  }
  return resolved(resolver, place);
}

uint64_t TapeWriter::resolved(Resolver& resolver, const Place& place) {
  const Value value = resolver.resolve(place);
  return scalar(value) ? value.end : composite(resolver, value);
}

// Writes one map. Its first keys are named by a key set for as long as one is known, and the rest
// are spelled out. Each map teaches the table one more key, so keys that never repeat cost it
// little.
class TapeWriter::MapWriter {
 public:
  MapWriter(TapeWriter& writer, Resolver& resolver, const Value& map, bool asMap)
      : writer_(writer),
        resolver_(resolver),
        map_(map),
        entries_(resolver, map),
        op_(asMap ? Op::Map : Op::Object) {}

  uint64_t write() {
    const size_t header = writer_.tape_.reserve(2);
    if (map_.arrangement == Arrangement::Keyed) writeKeyed();
    else if (!writeGuessed()) writeEntries();
    writer_.tape_.setOp(header, op_, set_);
    writer_.tape_.setWord(header + 1, spelled_);
    const KeySets::Set& known = writer_.keySets_[set_];
    writer_.built_ += heap::kObject + std::max(known.indexedBytes, indexedBytes_);
    if (op_ != Op::Object) [[unlikely]]
      writer_.built_ += heap::kTable + heap::kTableEntry * (known.size + spelled_);
    return entries_.offset();
  }

 private:
  void writeKeyed() {
    KnownList& known = writer_.knownLists_[map_.keys->id() % writer_.knownLists_.size()];
    if (known.list != map_.keys->id() || writer_.options_.preserveKeywords) {
      writeEntries();
      if (spelled_ == 0) known = {map_.keys->id(), set_};
      return;
    }
    set_ = known.set;
    while (entries_.next()) entries_.pass(writer_.value(resolver_, {entries_.offset()}));
  }

  // Writes the entries of a plain map for as long as its keys are the expected ones, with all of
  // its state in registers. Returns whether that was all of them.
  CBORSEEK_INLINE bool writeGuessed() {
    if (map_.arrangement != Arrangement::Plain || map_.indefinite) return false;
    uint64_t offset = entries_.offset();
    uint64_t position = entries_.position();
    KeySets::Id set = set_;
    for (const uint64_t count = map_.argument; position < count; ++position) {
      const ByteView bytes = resolver_.reader().loaded(offset);
      if (bytes.size() < KeySets::Guess::kSize) [[unlikely]]
        break;
      const KeySets::Guess* guess = writer_.keySets_[set].guesses.data();
      if (!guess->matches(bytes.data()) && !(++guess)->matches(bytes.data())) [[unlikely]]
        break;
      set = guess->next;
      offset = writer_.value(resolver_, {offset + guess->size});
    }
    set_ = set;
    entries_.seek(position, offset);
    return position == map_.argument;
  }

  void writeEntries() {
    const bool preserveKeywords = writer_.options_.preserveKeywords;
    while (entries_.next()) {
      const uint64_t offset = entries_.offset();
      const Key key = entries_.key();
      const bool named = key.type() == Key::Type::Text || (key.isNamed() && !preserveKeywords);
      const KeySets::Id next = named ? writer_.keySets_.find(set_, key) : KeySets::kEmpty;
      if (next == KeySets::kEmpty) [[unlikely]] {
        if (named) writer_.keySets_.learn(set_, key);
        return spellRest(key, offset);
      }
      if (map_.arrangement == Arrangement::Plain && !map_.indefinite)
        writer_.keySets_.expect(set_, key, next);
      set_ = next;
      entries_.pass(writer_.value(resolver_, {entries_.offset()}));
      if (writeGuessed()) return;
    }
  }

  void spellRest(Key key, uint64_t offset) {
    std::set<std::string, std::less<>> seen;
    if (writer_.options_.strict) noteKnownKeys(seen);
    if (op_ == Op::Object) op_ = writer_.keySets_[set_].anyKeyword ? Op::Entries : Op::OpenObject;
    indexedBytes_ = writer_.keySets_[set_].indexedBytes;

    while (true) {
      if (op_ == Op::OpenObject && key.type() != Key::Type::Text) op_ = Op::Entries;
      if (isFirst(seen, key, offset)) {
        writer_.checkCount(resolver_, map_, ++spelled_);
        if (key.isNamed()) indexedBytes_ = heap::withKey(indexedBytes_, key.name());
        writer_.key(resolver_, key, offset);
        entries_.pass(writer_.value(resolver_, {entries_.offset()}));
      } else {
        entries_.skipValue();
      }
      if (!entries_.next()) return;
      offset = entries_.offset();
      key = entries_.key();
    }
  }

  // JavaScript drops repeats of the keys that it compares by value, so it is left to do that.
  bool isFirst(std::set<std::string, std::less<>>& seen, Key key, uint64_t offset) const {
    const bool comparedByValue =
        key.isNamed() || static_cast<Kind>(key.encoded()[0] >> 5) <= Kind::Negative;
    if (comparedByValue && !writer_.options_.strict) return true;
    if (seen.emplace(asText(key.encoded())).second) return true;
    if (writer_.options_.strict) fail(code::kDuplicateKey, "a map has the same key twice", offset);
    return false;
  }

  void noteKnownKeys(std::set<std::string, std::less<>>& seen) const {
    for (KeySets::Id id = set_; id != KeySets::kEmpty; id = writer_.keySets_[id].parent) {
      const KeySets::Set& set = writer_.keySets_[id];
      Buffer key;
      if (set.keyword) appendKeyword(key, set.name);
      else appendText(key, set.name);
      seen.emplace(asText(key.view()));
    }
  }

  TapeWriter& writer_;
  Resolver& resolver_;
  const Value& map_;
  Children entries_;
  Op op_;
  KeySets::Id set_ = KeySets::kEmpty;
  uint64_t spelled_ = 0;
  uint32_t indexedBytes_ = 0;
};

void TapeWriter::start(Resolver& resolver, uint64_t offset, DecodeOptions options) {
  tape_.clear();
  options_ = options;
  root_ = &resolver;
  start_ = offset;
  built_ = 0;
}

uint64_t TapeWriter::write(Resolver& resolver, Place place, DecodeOptions options) {
  start(resolver, place.offset, options);
  const uint64_t end = value(resolver, place);
  checkSize(resolver, end);
  return end;
}

void TapeWriter::write(Resolver& resolver, Key key, uint64_t offset, DecodeOptions options) {
  start(resolver, offset, options);
  this->key(resolver, key, offset);
}

uint64_t TapeWriter::composite(Resolver& resolver, const Value& value, bool asMap) {
  if (value.isString()) return string(resolver, value);
  const Resolver::Level level(resolver, value.head);
  if (value.kind == Kind::Tag) return tagged(resolver, value);

  checkCount(resolver, value, value.argument);
  const uint64_t end = value.kind == Kind::Map ? MapWriter(*this, resolver, value, asMap).write()
                                               : array(resolver, value);
  checkSize(resolver, end);
  return end;
}

uint64_t TapeWriter::string(Resolver& resolver, const Value& string) {
  checkSize(resolver, string.end);
  if (string.kind == Kind::Bytes) built_ += heap::kBytes;
  if (string.kind == Kind::Bytes && string.argument >= kLargeBytes && &resolver == root_) {
    tape_.sourceBytes({string.body, string.body + string.argument});
    return string.end;
  }

  const Resolver::Content content = resolver.content(string);
  checkSize(resolver, content.end);
  if (content.bytes.size() > kLongestText) {
    failLimit("the length of a string", "JavaScript's own", kLongestText, string.head);
  }
  if (string.keyword && options_.preserveKeywords) {
    tape_.op(Op::Keyword);
    built_ += heap::kObject;
  }
  if (string.kind == Kind::Text) text(content.bytes, string.head);
  else tape_.bytes(content.bytes);
  return content.end;
}

uint64_t TapeWriter::array(Resolver& resolver, const Value& array) {
  const size_t header = tape_.reserve(1);
  Children elements(resolver, array);
  while (elements.next()) {
    if (array.indefinite) checkCount(resolver, array, elements.position() + 1);
    elements.pass(value(resolver, elements.value()));
  }
  tape_.setOp(header, Op::Array, elements.position());
  built_ += heap::kObject;
  if (elements.position() > heap::kLongArray) [[unlikely]]
    built_ += heap::kLongArrayElement * elements.position();
  return elements.offset();
}

uint64_t TapeWriter::tagged(Resolver& resolver, const Value& tag) {
  tape_.op(Op::Tag);
  tape_.integer(tag.argument);
  tape_.integer(tag.head);
  if (tag.argument == tag::kMap) {
    // An object would reorder keys that look like integers.
    const Value content = resolver.resolve({tag.body});
    if (content.kind == Kind::Map) return composite(resolver, content, true);
  }
  const size_t before = tape_.words().size();
  const uint64_t end = value(resolver, {tag.body});
  built_ += tagCost(tag.argument, before);
  return end;
}

// What a tag adds to the cost of its content, which is on the tape from byte `content` on.
uint64_t TapeWriter::tagCost(uint64_t number, size_t content) const {
  if (number != tag::kSet && number != tag::kBignum && number != tag::kNegativeBignum)
    return heap::kTagged;
  const auto word = load<uint32_t>(&tape_.words()[content]);
  const auto op = static_cast<Op>(word % (1U << Tape::kOpBits));
  if (op == Op::Array) return heap::kTable + heap::kSetElement * (word >> Tape::kOpBits);
  // The words of a short byte string have paid for it.
  return op == Op::Part ? heap::kBignumByte * tape_.parts().back().span.size() : 0;
}

void TapeWriter::key(Resolver& resolver, Key key, uint64_t offset) {
  if (key.isNamed() && key.name().size() <= kLongestText) {
    if (key.type() == Key::Type::Keyword) tape_.op(Op::Keyword);
    // V8 keeps a copy of its own of each property's name.
    built_ += 2 * key.name().size();
    return text(asBytes(key.name()), offset);
  }
  const auto own = std::make_unique<KeyResolver>(resolver, key);
  try {
    value(**own, {});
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

void TapeWriter::checkSize(const Resolver& resolver, uint64_t end) const {
  const uint64_t most = resolver.limits().maxItemBytes;
  if (&resolver == root_ && end > start_ + most)
    failLimit("the size of a value", "maxItemBytes", most, start_);
  if (tape_.words().size() > kLargestTape) {
    fail(code::kLimit, "the value is too large to build at once; read it through a cursor", start_);
  }
}

void TapeWriter::forgetKeySets() {
  keySets_.clear();
  knownLists_.fill({});
}

}  // namespace cborseek
