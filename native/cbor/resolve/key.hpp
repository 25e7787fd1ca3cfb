#pragma once

#include <vector>

#include "cbor/wire/head.hpp"

namespace cborseek {

// A map key in normal form: references expanded, chunks joined, the shortest head, floats at 64
// bits. Two keys are the same exactly when their normal forms are. A view of bytes held elsewhere.
class Key {
 public:
  enum class Type : uint8_t { Text, Keyword, Other };

  // `encoded` is one whole item in normal form.
  explicit Key(ByteView encoded);
  Key(ByteView encoded, Type type, uint8_t nameAt)
      : data_(encoded.data()),
        packed_(encoded.size() << 16 | uint64_t{nameAt} << 8 | static_cast<uint8_t>(type)) {}

  ByteView encoded() const { return {data_, packed_ >> 16}; }
  Type type() const { return static_cast<Type>(packed_ & 0xff); }
  bool isNamed() const { return type() != Type::Other; }
  // The text, or a keyword's name without its colon. Not checked to be UTF-8.
  std::string_view name() const { return asText(encoded().subspan(packed_ >> 8 & 0xff)); }

  bool operator==(const Key& other) const { return asText(encoded()) == asText(other.encoded()); }

 private:
  // Two words travel in registers. As separate fields they stalled every loop over a map.
  const uint8_t* data_;
  uint64_t packed_;
};

// Of the stored keys that answer to a wanted one, the best match wins, and of equals the first.
enum class KeyMatch : uint8_t { None, Keyword, Exact };

// Text also finds the keyword of its name.
inline KeyMatch matchOf(Key stored, Key wanted) {
  if (stored == wanted) return KeyMatch::Exact;
  const bool sameName = stored.type() == Key::Type::Keyword && wanted.type() == Key::Type::Text &&
                        stored.name() == wanted.name();
  return sameName ? KeyMatch::Keyword : KeyMatch::None;
}

void appendKeyword(Buffer& out, std::string_view name);

// The keys that shaped rows, shaped maps or records share. It owns them, so using them never moves
// a reader's window back to where they were defined.
class KeyList {
 public:
  // `encoded` is `count` keys in normal form, end to end. `offset` is for errors.
  KeyList(Buffer encoded, uint64_t count, uint64_t offset);
  KeyList(const KeyList&) = delete;
  KeyList& operator=(const KeyList&) = delete;
  ~KeyList() = default;

  size_t size() const { return keys_.size(); }
  const Key& operator[](size_t position) const { return keys_[position]; }
  ByteView encoded() const { return encoded_.view(); }

  // Never zero and never reused in a process, so callers can cache what they work out from a list.
  uint64_t id() const { return id_; }

 private:
  Buffer encoded_;
  std::vector<Key> keys_;
  uint64_t id_;
};

}  // namespace cborseek
