// The tape is how a value crosses into JavaScript: 32-bit words that say what to build, and a few
// long strings that its text is sliced from. lib/codec/tape-reader.ts reads it.
#pragma once

#include <array>
#include <vector>

#include "base/buffer.hpp"
#include "base/compiler.hpp"

namespace cborseek {

// The low four bits of a word; the rest is its operand. `Native.Op` in types/ describes each.
enum class Op : uint8_t {
  Integer,
  Float,
  Narrow,
  Wide,
  Object,
  Array,
  Simple,
  OpenObject,
  Entries,
  Map,
  Bytes,
  Part,
  BigInteger,
  Tag,
  Keyword,
};

class Tape {
 public:
  static constexpr unsigned kOpBits = 4;
  // A slice keeps all of its part alive, so parts stay small. Longer text is a part by itself.
  static constexpr size_t kPartSize = 4096;
  static constexpr size_t kShortText = 48;

  // What JavaScript gets beside the words, in the order in which it needs them.
  struct Part {
    enum class Type : uint8_t { Narrow, Wide, SourceBytes };
    Type type;
    // Of `narrow()`, of `wide()` or of the source.
    Span span;
  };

  void clear() {
    words_.clear();
    narrow_.clear();
    wide_.clear();
    parts_.clear();
    openNarrow_ = openWide_ = kNone;
  }

  ByteView words() const { return words_.view(); }
  ByteView narrow() const { return narrow_.view(); }
  ByteView wide() const { return wide_.view(); }
  const std::vector<Part>& parts() const { return parts_; }

  CBORSEEK_INLINE void word(uint32_t value) { store(words_.extend(sizeof value), value); }
  CBORSEEK_INLINE void op(Op op, uint64_t operand = 0) { word(pack(op, operand)); }

  // Leaves room for words that `setOp` and `setWord` fill in once they are known.
  size_t reserve(size_t count) {
    words_.extend(count * sizeof(uint32_t));
    return words_.size() / sizeof(uint32_t) - count;
  }
  void setWord(size_t at, uint64_t value) {
    store(words_.data() + at * sizeof(uint32_t), static_cast<uint32_t>(value));
  }
  void setOp(size_t at, Op op, uint64_t operand) { setWord(at, pack(op, operand)); }

  CBORSEEK_INLINE void number(double value) {
    op(Op::Float);
    if (words_.size() % sizeof value != 0) word(0);
    store(words_.extend(sizeof value), value);
  }

  // `magnitude`, or -1 - `magnitude`.
  CBORSEEK_INLINE void integer(uint64_t magnitude, bool negative = false) {
    constexpr uint64_t kSmall = uint64_t{1} << (31 - kOpBits);
    constexpr uint64_t kMaxSafe = (uint64_t{1} << 53) - 1;
    if (magnitude < kSmall) return op(Op::Integer, negative ? ~magnitude : magnitude);
    if (magnitude <= kMaxSafe - (negative ? 1 : 0)) {
      return number(static_cast<double>(static_cast<int64_t>(negative ? ~magnitude : magnitude)));
    }
    op(Op::BigInteger, negative ? 1 : 0);
    word(static_cast<uint32_t>(magnitude >> 32));
    word(static_cast<uint32_t>(magnitude));
  }

  CBORSEEK_INLINE void asciiText(ByteView text) {
    const size_t begin = narrow_.size();
    narrow_.append(text);
    addText(Op::Narrow, openNarrow_, {begin, narrow_.size()}, text.size());
  }

  // Writes nothing and returns false unless the text is ASCII. `kShortText` bytes must be readable
  // whatever its length, so that neither the check nor the copy has a branch to mispredict.
  CBORSEEK_INLINE bool shortAsciiText(const uint8_t* text, size_t length) {
    const uint8_t* mask = &kHighBitsThenZeros[kShortText - length];
    const size_t begin = narrow_.size();
    uint8_t* to = narrow_.room(kShortText);
    uint64_t high = 0;
    for (size_t at = 0; at < kShortText; at += 8) {
      const auto word = load<uint64_t>(text + at);
      high |= word & load<uint64_t>(mask + at);
      store(to + at, word);
    }
    if (high != 0) [[unlikely]]
      return false;
    narrow_.commit(length);
    addText(Op::Narrow, openNarrow_, {begin, begin + length}, length);
    return true;
  }

  // Returns whether it was valid UTF-8. If not, U+FFFD stands in.
  bool wideText(ByteView text);

  void bytes(ByteView bytes);
  // Bytes that the binding copies straight from the source.
  void sourceBytes(Span span);

 private:
  static constexpr size_t kNone = SIZE_MAX;
  static constexpr auto kHighBitsThenZeros = [] {
    std::array<uint8_t, 2 * kShortText> mask{};
    std::fill_n(mask.begin(), kShortText, 0x80);
    return mask;
  }();

  static constexpr uint32_t pack(Op op, uint64_t operand) {
    return static_cast<uint32_t>(operand << kOpBits | static_cast<uint8_t>(op));
  }

  CBORSEEK_INLINE void addText(Op slice, size_t& open, Span text, size_t length) {
    if (open != kNone && text.end - parts_[open].span.begin <= kPartSize) [[likely]] {
      parts_[open].span.end = text.end;
      return op(slice, length);
    }
    startPart(slice, open, text, length);
  }

  void startPart(Op slice, size_t& open, Span text, size_t length);

  Buffer words_;
  Buffer narrow_;
  Buffer wide_;
  std::vector<Part> parts_;
  // The parts that the next text may still join.
  size_t openNarrow_ = kNone;
  size_t openWide_ = kNone;
};

}  // namespace cborseek
