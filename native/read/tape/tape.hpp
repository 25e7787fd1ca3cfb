// The tape is how a value crosses into JavaScript: 32-bit words that say what to build, and a few
// long strings that its text is sliced from. lib/codec/tape-reader.ts reads it.
#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "base/vector.hpp"

namespace cborseek {

// The low four bits of a word that stands for a value. The other 28 are its operand, which from
// `Object` on is the index of a body. Word 0 is the whole value. Texts are read in the order of
// the data.
enum class Op : uint8_t {
  // The operand, signed.
  Integer,
  // The double at that index, when the tape is seen as doubles.
  Float,
  // Known text number `operand`.
  Known,
  // A slice of the current ASCII part: 14 bits of its start, above 14 of its end.
  Narrow,
  // The same for text that is not ASCII, which has parts of its own.
  Wide,
  // The start of the next part, which becomes current: a length, above a bit that says wide.
  Fresh,
  // A key set, and a word for each of its keys.
  Object,
  // A length, and a word for each element.
  Array,
  // Simple value `operand`, with no body.
  Simple,
  // A key set, a count and 0; a word for each key of the set; then that many text keys and values.
  OpenObject,
  // As `OpenObject`, but the keys may be of any type, and 1 in place of the 0 asks for a `Map`.
  Entries,
  // A length, and that many bytes, padded to a word.
  Bytes,
  // The next part, whole, with no body.
  Part,
  // 1 if the value is -1 - n, and the high and low words of n.
  BigInteger,
  // Words for the tag number, its offset and its content.
  Tag,
  // A word for the name.
  Keyword,
};

// One word stands for each value. What does not fit in it lies in a body that the word points at,
// where a container has a word for each child. So JavaScript reads child `i` at a fixed place.
class Tape {
 public:
  using Word = uint32_t;

  static constexpr unsigned kOpBits = 4;
  static constexpr size_t kMostWords = size_t{1} << (32 - kOpBits);
  // A slice keeps all of its part alive, so parts stay small. Longer text is a part by itself.
  static constexpr size_t kPartSize = 4096;

  // What JavaScript gets beside the words, in the order in which it needs them.
  struct Part {
    enum class Type : uint8_t { Narrow, Wide, SourceBytes };
    Type type;
    // A span of `narrow()`, of `wide()` or of the source.
    Span span;
  };

  static constexpr Word pack(Op op, uint64_t operand = 0) {
    return static_cast<Word>(operand << kOpBits | static_cast<uint8_t>(op));
  }

  // Word 0 is left for the whole value.
  void clear() {
    words_.clear();
    narrow_.clear();
    wide_.clear();
    parts_.clear();
    openNarrow_ = openWide_ = kNone;
    reserve(1);
  }

  ByteView words() const { return words_.view(); }
  ByteView narrow() const { return narrow_.view(); }
  ByteView wide() const { return wide_.view(); }
  const std::vector<Part>& parts() const { return parts_; }

  // Adds words for `set` to fill in, and returns the index of the first.
  CBORSEEK_INLINE size_t reserve(size_t count) {
    const size_t first = words_.size() / sizeof(Word);
    words_.extend(count * sizeof(Word));
    return first;
  }
  CBORSEEK_INLINE void set(size_t index, uint64_t word) {
    store(words_.data() + index * sizeof(Word), static_cast<Word>(word));
  }
  Word get(size_t index) const { return load<Word>(words_.data() + index * sizeof(Word)); }

  // The rest each return the word for a value.
  Word body(Op op, std::initializer_list<uint64_t> header, std::span<const Word> children = {});

  CBORSEEK_INLINE Word number(double value) {
    const size_t index = (words_.size() + sizeof(Word)) / sizeof value;
    words_.extend((index + 1) * sizeof value - words_.size());
    store(words_.data() + index * sizeof value, value);
    return pack(Op::Float, index);
  }

  // `magnitude`, or -1 - `magnitude`.
  CBORSEEK_INLINE Word integer(uint64_t magnitude, bool negative = false) {
    constexpr uint64_t kSmall = uint64_t{1} << (31 - kOpBits);
    constexpr uint64_t kMaxSafe = (uint64_t{1} << 53) - 1;
    if (magnitude < kSmall) return pack(Op::Integer, negative ? ~magnitude : magnitude);
    if (magnitude <= kMaxSafe - (negative ? 1 : 0))
      return number(static_cast<double>(static_cast<int64_t>(negative ? ~magnitude : magnitude)));
    return body(Op::BigInteger, {negative ? 1U : 0U, magnitude >> 32, magnitude});
  }

  Word asciiText(ByteView text);

  // Writes nothing and returns 0 unless the text is ASCII. `Width` bytes must be readable whatever
  // its length, so that neither the check nor the copy has a branch to mispredict.
  template <size_t Width>
  CBORSEEK_INLINE Word shortAsciiText(const uint8_t* text, size_t length) {
    const size_t begin = narrow_.size();
    std::memcpy(narrow_.room(Width), text, Width);
    Vector seen = Vector::all(0);
    for (size_t at = 0; at < Width; at += Vector::kSize)
      seen = seen | (Vector::at(text + at) & Vector::at(maskOfLength(length) + at));
    if (seen.highBits() != 0) [[unlikely]]
      return 0;
    narrow_.commit(length);
    return addText<Op::Narrow>({begin, begin + length});
  }

  // U+FFFD stands in for what is not UTF-8, which clears `valid`.
  Word wideText(ByteView text, bool& valid);

  Word bytes(ByteView bytes);
  // Bytes that the binding copies straight from the source.
  Word sourceBytes(Span span);

 private:
  static constexpr size_t kNone = SIZE_MAX;
  static constexpr unsigned kBoundBits = 14;

  template <Op Slice>
  CBORSEEK_INLINE Word addText(Span text) {
    constexpr unsigned kUnit = Slice == Op::Wide ? 2 : 1;
    const size_t open = Slice == Op::Wide ? openWide_ : openNarrow_;
    if (open == kNone || text.end - parts_[open].span.begin > kPartSize) [[unlikely]]
      return startPart(Slice, text);
    Span& part = parts_[open].span;
    part.end = text.end;
    return pack(Slice, (text.begin - part.begin) / kUnit << kBoundBits | part.size() / kUnit);
  }

  Word startPart(Op slice, Span text);

  Buffer words_;
  Buffer narrow_;
  Buffer wide_;
  std::vector<Part> parts_;
  // The parts that the next text may still join.
  size_t openNarrow_ = kNone;
  size_t openWide_ = kNone;
};

}  // namespace cborseek
