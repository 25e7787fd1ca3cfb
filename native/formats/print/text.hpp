// Text on its way to a terminal or a parser.
#pragma once

#include "base/compiler.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek::print {

// Both escape, as JSON does, all that a terminal would obey: control characters, and the marks that
// reorder text. `Json` also escapes quotes and backslashes.
enum class Escaping : uint8_t { Json, Terminal };

// Appends `text` with U+FFFD for what is not UTF-8. Returns whether all was valid.
bool appendEscaped(Buffer& out, ByteView text, Escaping escaping);

// The high bit of some byte is set unless all eight are printable ASCII, and no quote or backslash.
CBORSEEK_INLINE uint64_t specialBits(uint64_t word) {
  constexpr uint64_t kOnes = 0x0101010101010101U;
  return word | (word + kOnes) | (word - ' ' * kOnes) | ((word ^ '"' * kOnes) - kOnes) |
         ((word ^ '\\' * kOnes) - kOnes);
}

// Copies `text`, and returns whether it can stand as it is. The last load overlaps the one before.
CBORSEEK_INLINE bool copyPlain(uint8_t* to, ByteView text) {
  const size_t size = text.size();
  const auto copy = [&]<class Word>(Word /*width*/, size_t at) {
    const auto word = load<Word>(&text[at]);
    store(to + at, word);
    return uint64_t{word};
  };
  uint64_t bits = 0;
  if (size >= 8) {
    for (size_t at = 0; at + 8 < size; at += 8) bits |= specialBits(copy(uint64_t{}, at));
    bits |= specialBits(copy(uint64_t{}, size - 8));
  } else if (size >= 4) {
    bits = specialBits(copy(uint32_t{}, 0) << 32 | copy(uint32_t{}, size - 4));
  } else if (size != 0) {
    constexpr uint64_t kLetters = 0x6161616161000000U;
    bits = specialBits(kLetters | copy(uint8_t{}, 0) << 16 | copy(uint8_t{}, size / 2) << 8 |
                       copy(uint8_t{}, size - 1));
  }
  return (bits & utf8::kHighBits) == 0;
}

// Appends text in quotes, and returns true, if it needs no escape.
CBORSEEK_INLINE bool appendPlainQuoted(Buffer& out, ByteView text) {
  uint8_t* to = out.room(text.size() + 2);
  if (!copyPlain(to + 1, text)) [[unlikely]]
    return false;
  to[0] = to[text.size() + 1] = '"';
  out.commit(text.size() + 2);
  return true;
}

// As `appendEscaped`, for a whole JSON string.
CBORSEEK_INLINE bool appendQuoted(Buffer& out, ByteView text) {
  if (appendPlainQuoted(out, text)) return true;
  out.push('"');
  const bool valid = appendEscaped(out, text, Escaping::Json);
  out.push('"');
  return valid;
}

void appendBase64(Buffer& out, ByteView bytes);

// What a printer does about text that is not UTF-8.
struct InvalidText {
  bool replace = false;
  uint64_t replaced = 0;

  void found(uint64_t offset) {
    if (!replace) utf8::failInvalid(offset);
    ++replaced;
  }
};

}  // namespace cborseek::print
