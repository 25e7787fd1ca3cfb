#include "tools/edit/run_list.hpp"

namespace cborseek {

Run RunList::at(uint64_t position) const {
  for (Tree tree = root_;;) {
    const TreeNode& node = nodes_[tree];
    const uint64_t before = nodes_[node.left].total;
    if (position < before) {
      tree = node.left;
    } else if (position - before < node.run.count) {
      return {node.run.first + (position - before), 1, node.run.piece};
    } else {
      position -= before + node.run.count;
      tree = node.right;
    }
  }
}

Run RunList::take(uint64_t position) {
  const auto [before, rest] = split(root_, position);
  const auto [element, after] = split(rest, 1);
  root_ = join(before, after);
  return release(element);
}

void RunList::insert(uint64_t position, const Run& element) {
  const auto [before, after] = split(root_, position);
  root_ = join(join(before, make(element)), after);
}

std::vector<Run> RunList::runs() const {
  std::vector<Run> runs;
  collect(root_, runs);
  return runs;
}

void RunList::collect(Tree tree, std::vector<Run>& runs) const {
  for (; tree != 0; tree = nodes_[tree].right) {
    collect(nodes_[tree].left, runs);
    runs.push_back(nodes_[tree].run);
  }
}

RunList::Tree RunList::make(const Run& run) {
  if (run.count == 0) return 0;
  if (spare_.empty()) {
    spare_.push_back(nodes_.size());
    nodes_.emplace_back();
  }
  const Tree node = spare_.back();
  spare_.pop_back();
  nodes_[node] = {run, 0, 0, run.count, random_()};
  return node;
}

Run RunList::release(Tree node) {
  spare_.push_back(node);
  return nodes_[node].run;
}

RunList::Tree RunList::recount(Tree tree) {
  TreeNode& node = nodes_[tree];
  node.total = nodes_[node.left].total + node.run.count + nodes_[node.right].total;
  return tree;
}

RunList::Tree RunList::join(Tree left, Tree right) {
  if (left == 0 || right == 0) return left == 0 ? right : left;
  if (nodes_[left].priority > nodes_[right].priority) {
    nodes_[left].right = join(nodes_[left].right, right);
    return recount(left);
  }
  nodes_[right].left = join(left, nodes_[right].left);
  return recount(right);
}

// The first tree gets the runs that start before `position`.
std::pair<RunList::Tree, RunList::Tree> RunList::splitBetweenRuns(Tree tree, uint64_t position) {
  if (tree == 0) return {0, 0};
  TreeNode& node = nodes_[tree];
  const uint64_t start = nodes_[node.left].total;
  if (position <= start) {
    const auto [before, after] = splitBetweenRuns(node.left, position);
    node.left = after;
    return {before, recount(tree)};
  }
  const uint64_t passed = std::min(position, start + node.run.count);
  const auto [before, after] = splitBetweenRuns(node.right, position - passed);
  node.right = before;
  return {recount(tree), after};
}

// The first tree gets exactly `position` elements, which may cut a run in two.
std::pair<RunList::Tree, RunList::Tree> RunList::split(Tree tree, uint64_t position) {
  const auto [before, after] = splitBetweenRuns(tree, position);
  const uint64_t total = nodes_[before].total;
  if (total == position) return {before, after};

  Tree last = before;
  while (nodes_[last].right != 0) last = nodes_[last].right;
  const Tree earlier = splitBetweenRuns(before, total - nodes_[last].run.count).first;
  const Run cut = release(last);
  const uint64_t kept = cut.count - (total - position);
  return {join(earlier, make({cut.first, kept, {}})),
          join(make({cut.first + kept, cut.count - kept, {}}), after)};
}

}  // namespace cborseek
