#pragma once

#include "base/progress.hpp"
#include "cbor/wire/head.hpp"
#include "index/frame_writer.hpp"

namespace cborseek {

// Decides which containers of an item earn a node, by boring's rules, so that frames match its own.
class NodePlanner {
 public:
  NodePlanner(Reader& in, NodeList& nodes, uint64_t stride, uint64_t indexMin, Progress* progress)
      : in_(in), nodes_(nodes), stride_(stride), indexMin_(indexMin), progress_(progress) {}

  // Linear in the heads of the item, which is known to be well-formed.
  void plan(uint64_t item) { walk(item, 0); }

 private:
  // `heads` is boring's measure of the work to skip an item.
  struct Walked {
    uint64_t end;
    uint64_t heads;
  };

  Walked walk(uint64_t offset, uint32_t depth);
  Walked walkContainer(const Head& head, uint64_t offset, bool eligible, uint32_t depth);
  Walked walkOpaque(uint64_t offset);
  void keepIfWorthwhile(const Head& head, uint64_t offset, bool sorted, double work,
                        size_t firstAnchor);

  Reader& in_;
  NodeList& nodes_;
  uint64_t stride_;
  uint64_t indexMin_;
  Progress* progress_;
  // The entries of every container that is being walked, innermost last.
  std::vector<uint64_t> anchors_;
};

// Tells whether a map's keys ascend strictly, as stored bytes.
class KeyOrder {
 public:
  void add(Reader& in, Span key);
  bool sorted() const { return sorted_; }

 private:
  std::string previous_;
  bool sorted_ = true;
};

}  // namespace cborseek
