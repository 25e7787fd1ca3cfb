#pragma once

#include <random>

#include "tools/edit/piece.hpp"

namespace cborseek {

// Consecutive elements of an edited array.
struct Run {
  static constexpr uint64_t kAdded = UINT64_MAX;

  // The stored position of the first, or `kAdded`.
  uint64_t first = 0;
  uint64_t count = 0;
  // The value of a single element that has been touched.
  std::optional<Piece> piece;
};

// The elements of an edited array, as a treap of runs. A call is logarithmic in the edits so far.
class RunList {
 public:
  explicit RunList(uint64_t stored) : nodes_(1) { root_ = make({0, stored, {}}); }

  uint64_t size() const { return nodes_[root_].total; }

  // One element. `position` is less than `size()`.
  Run at(uint64_t position) const;
  Run take(uint64_t position);
  // `position` is at most `size()`.
  void insert(uint64_t position, const Run& element);

  // Returns all runs, in order.
  std::vector<Run> runs() const;

 private:
  // 0 is the empty tree.
  using Tree = size_t;

  struct TreeNode {
    Run run;
    Tree left = 0;
    Tree right = 0;
    uint64_t total = 0;
    uint64_t priority = 0;
  };

  Tree make(const Run& run);
  Run release(Tree node);
  Tree recount(Tree tree);
  Tree join(Tree left, Tree right);
  std::pair<Tree, Tree> splitBetweenRuns(Tree tree, uint64_t position);
  std::pair<Tree, Tree> split(Tree tree, uint64_t position);
  void collect(Tree tree, std::vector<Run>& runs) const;

  std::vector<TreeNode> nodes_;
  std::vector<Tree> spare_;
  Tree root_ = 0;
  // The random numbers affect only the tree's shape, never its content.
  std::minstd_rand random_;
};

}  // namespace cborseek
