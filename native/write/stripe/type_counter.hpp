#pragma once

#include "query/profile/stored.hpp"
#include "write/stripe/plain_value.hpp"

namespace cborseek {

// Counts the values of one node of a profile that would tell it nothing new, which is far quicker
// than `Profile::add`.
class TypeCounter {
 public:
  // Returns false, and counts nothing, if the profile must see the value.
  CBORSEEK_INLINE bool count(ProfileNode& node, const PlainValue& value, ByteView window) const {
    ProfileNode::Tally* tally = own_.find(node, value);
    if (tally == nullptr || (value.kind == Kind::Array && !countElements(node, value, window)))
      return false;
    ++tally->count;
    ++node.records;
    return true;
  }

  // The profile has seen this value.
  void learn(Profile& profile, ProfileNode& node, const PlainValue& value, ByteView window);

 private:
  using Kind = PlainValue::Kind;

  class Tallies {
   public:
    CBORSEEK_INLINE ProfileNode::Tally* find(ProfileNode& node, const PlainValue& value) const {
      const size_t number = numbers_[static_cast<size_t>(value.kind)];
      if (number == 0) return nullptr;
      ProfileNode::Tally& tally = node.tallies[number - 1];
      const bool isExample = tally.example.empty() && value.kind != Kind::Array &&
                             value.size <= kStoredScope.exampleBytes;
      return isExample ? nullptr : &tally;
    }
    void learn(Profile& profile, ProfileNode& node, Kind kind);

   private:
    // By kind, counted from 1.
    std::array<uint8_t, PlainValue::kKinds + 1> numbers_{};
  };

  bool countElements(ProfileNode& node, const PlainValue& array, ByteView window) const;

  Tallies own_;
  Tallies elements_;
};

}  // namespace cborseek
