#pragma once

#include <vector>

#include "wire/head.hpp"

namespace cborseek {

// A map key in normal form: references expanded, chunks joined, the shortest head, floats at 64
// bits. Two keys are the same exactly when their normal forms are. A view of bytes held elsewhere.
class Key {
 public:
  enum class Type : uint8_t { Text, Keyword, Other };

  // `encoded` is one whole item in normal form.
  explicit Key(ByteView encoded);
  Key(ByteView encoded, Type type, uint8_t nameAt)
      : encoded_(encoded), type_(type), nameAt_(nameAt) {}

  ByteView encoded() const { return encoded_; }
  Type type() const { return type_; }
  bool isNamed() const { return type_ != Type::Other; }
  // The text, or a keyword's name without its colon. Not checked to be UTF-8.
  std::string_view name() const { return asText(encoded_.subspan(nameAt_)); }

  bool operator==(const Key& other) const { return asText(encoded_) == asText(other.encoded_); }

 private:
  ByteView encoded_;
  Type type_ = Type::Other;
  uint8_t nameAt_ = 0;
};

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
