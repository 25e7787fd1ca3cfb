// The most that V8 takes for each thing that a tape has it build, in bytes, while it grows and
// after.
#pragma once

#include <cstdint>
#include <string_view>

namespace cborseek::heap {

// A slot in the parent. The words of a float or a `bigint` also pay for its box.
inline constexpr uint64_t kWord = 12;
// A slice of a part, or a copy of a short one.
inline constexpr uint64_t kText = 32;
// An array, an object or an instance of one of our classes.
inline constexpr uint64_t kObject = 56;
// A typed array and its buffer.
inline constexpr uint64_t kBytes = 216;
// A `Date`, which is the largest value of a tag that has no cost of its own here.
inline constexpr uint64_t kTagged = 96;
// A bignum goes by way of its digits.
inline constexpr uint64_t kBignumByte = 6;
// An empty `Set`, `Map` or object that is a hash table, and what each entry adds.
inline constexpr uint64_t kTable = 200;
inline constexpr uint64_t kSetElement = 60;
inline constexpr uint64_t kTableEntry = 160;
// An array is copied when it grows, and when it gets its first element of another kind.
inline constexpr uint64_t kLongArray = 1 << 16;
inline constexpr uint64_t kLongArrayElement = 12;

// What an object takes for its keys that are array indexes, given what it took before the key
// `name`. V8 gives `{ "1000": 0 }` room for 1,500 elements.
uint32_t withKey(uint32_t indexedBytes, std::string_view name);

}  // namespace cborseek::heap
