#pragma once

#include <string>
#include <vector>

#include "cbor/wire/hops.hpp"

namespace cborseek {

// One comparison in a walk over a record: keys and heads that must be there, and then perhaps a
// value of any size. The step that follows a match is the next in the list.
struct LayoutStep {
  static constexpr size_t kWidth = 32;

  // All but `None` pass any value. `ShortText` passes text of under 24 bytes soonest, and `Usual` a
  // scalar that starts with the byte `usual`.
  enum class Tail : uint8_t { None, ShortText, Usual, Value };

  std::array<uint8_t, kWidth> bytes{};
  std::array<uint8_t, kWidth> mask{};
  // The bytes that a match skips. The last value of a known size may reach past `kWidth`.
  uint16_t size = 0;
  // How far on is the step to try if this one fails, or 0.
  uint16_t rival = 0;
  // How far back is the step that led here, or 0.
  uint16_t parent = 0;
  Tail tail = Tail::None;
  uint8_t usual = 0;
  Hop usualHop{};
  bool endsRecord = false;
  // If it does: whether the bytes that the walk compared may have held a tag.
  bool mayHaveTags = false;
};

// What the records seen so far have in common. An edge holds the bytes between two values: keys,
// the heads of maps, and the tags of a dictionary. Its size is bounded.
class LayoutTrie {
 public:
  // The most edges of one record, and so the most steps of a walk.
  static constexpr size_t kLongestPath = 512;

  // Maps below `depth` levels are values like any other.
  explicit LayoutTrie(unsigned depth) : depth_(depth) {}

  // `record` is well-formed, and `kMaxHeadSize` bytes after it are readable. Returns whether it
  // taught anything. Edges with more weight are tried first.
  bool learn(ByteView record, uint32_t weight);
  size_t size() const { return nodes_.size(); }

  std::vector<LayoutStep> compile() const;

 private:
  // The head that a value has always had, which tells its size.
  struct FixedHead {
    static std::optional<FixedHead> of(const uint8_t* value);
    bool operator==(const FixedHead&) const = default;

    std::array<uint8_t, 2> bytes;
    std::array<uint8_t, 2> mask;
    uint16_t size;
  };

  struct Edge {
    ByteView bytes;
    bool hasValue;
  };

  struct Node {
    std::string bytes;
    bool hasValue = false;
    std::optional<FixedHead> fixed{};
    uint32_t weight = 0;
    bool onlyShortText = true;
    // A vote on the first byte of its value: the leader, its lead over all others, and the votes.
    uint8_t usual = 0;
    uint32_t lead = 0;
    uint32_t votes = 0;
    // Whether the edges that lead here may contain a tag.
    bool mayHaveTags = false;
    std::vector<uint16_t> children{};
  };

  size_t cutMap(ByteView record, size_t from, size_t at, unsigned depth);
  void cutBytes(ByteView bytes, bool hasValue);
  static void setTail(LayoutStep& step, const Node& node);
  void compileChildren(const Node& node, std::vector<LayoutStep>& steps) const;

  unsigned depth_;
  std::vector<Node> nodes_{1};
  // The edges of the record that is being learnt.
  std::vector<Edge> edges_;
};

}  // namespace cborseek
