#include "query/word_test.hpp"

#include "index/stripe/words.hpp"

namespace cborseek {
namespace {

// Beyond these limits, probing the filters would cost more than it saves.
constexpr size_t kMostWays = 32;
constexpr size_t kMostWords = 4;

// What a block must have, in one way or another, for a test to pass.
class Requirement {
 public:
  // Returns false if the test may pass with no word.
  bool add(const Condition& test) {
    using enum Condition::Operator;
    if (test.isDerived || test.readsPrinted) return false;
    const auto addTest = [&](const Condition& child) { return add(child); };
    const auto addPhrase = [&](const std::string& phrase) { return addWay(phrase, true, true); };
    const auto addOperand = [&](const OwnedScalar& operand) {
      byNumber_ |= operand.type() == Scalar::Type::Number;
      if (operand.type() != Scalar::Type::Text)
        return operand.type() == Scalar::Type::Number && !test.numericText;
      return addWay(operand.bytes(), test.op != Contains, test.op == In);
    };
    if (test.op == Search) return std::ranges::all_of(test.children, addTest);
    if (test.op == Matches)
      return !test.pattern->phrases.empty() &&
             std::ranges::all_of(test.pattern->phrases, addPhrase);
    return (test.op == In || test.op == StartsWith || test.op == Contains) &&
           std::ranges::all_of(test.operands, addOperand);
  }

  // A bit for each block of a group that may meet it.
  uint64_t passing(const FilterGroup& group) const {
    uint64_t blocks = group.unknown;
    if (byNumber_) blocks |= group.numbered ? *group.numbered : group.passing(kNumberWord);
    for (const std::vector<uint64_t>& words : ways_) {
      uint64_t haveAll = UINT64_MAX;
      for (const uint64_t word : words) haveAll &= haveAll == 0 ? 0 : group.passing(word);
      blocks |= haveAll;
    }
    return blocks;
  }

 private:
  // A word at an end where the text may go on could be part of a longer one.
  bool addWay(std::string_view text, bool startsThere, bool endsThere) {
    while (!startsThere && !text.empty() && isWordByte(text.front())) text.remove_prefix(1);
    while (!endsThere && !text.empty() && isWordByte(text.back())) text.remove_suffix(1);
    std::vector<uint64_t>& words = ways_.emplace_back();
    Buffer scratch;
    forEachWord(asBytes(text), scratch, [&](uint64_t word) {
      if (words.size() < kMostWords) words.push_back(word);
    });
    return !words.empty() && ways_.size() <= kMostWays;
  }

  std::vector<std::vector<uint64_t>> ways_;
  bool byNumber_ = false;
};

}  // namespace

void ruleOutByWords(const Condition& test, std::string_view path, Summaries& summaries,
                    uint64_t first, std::span<Estimate> estimates) {
  Requirement requirement;
  if (!requirement.add(test)) return;
  std::span<const FilterGroup> groups = summaries.words(path);
  if (groups.empty()) groups = summaries.words({});
  for (const FilterGroup& group : groups) {
    const Span blocks = group.blocks;
    const Span wanted{std::max(blocks.begin, first),
                      std::min(blocks.end, first + estimates.size())};
    if (wanted.begin >= wanted.end) continue;
    const uint64_t passing = requirement.passing(group);
    for (uint64_t block = wanted.begin; block < wanted.end; ++block) {
      if ((passing >> (block - blocks.begin) & 1) == 0) estimates[block - first] = {0, 0};
    }
  }
}

}  // namespace cborseek
