#include "formats/lines/backtracker.hpp"

#include <re2/re2.h>
#include <re2/regexp.h>

#include <algorithm>
#include <memory>
#include <utility>

namespace cborseek::lines {
namespace {

using re2::Regexp;
using Bytes = std::array<bool, 128>;

constexpr size_t kMostSteps = 2000;
constexpr size_t kLongestLine = size_t{64} << 10;
constexpr size_t kUnset = SIZE_MAX;

bool has(Regexp& node, Regexp::ParseFlags flag) { return (node.parse_flags() & flag) != 0; }

// Nothing where a letter past ASCII might fold to one within it.
std::optional<Bytes> bytesOfLiteral(re2::Rune rune, bool foldsCase) {
  Bytes bytes{};
  if (rune >= 128) return foldsCase ? std::nullopt : std::optional(bytes);
  const auto byte = static_cast<size_t>(rune);
  bytes.at(byte) = true;
  if (foldsCase && (byte | ' ') >= 'a' && (byte | ' ') <= 'z') bytes.at(byte ^ ' ') = true;
  return bytes;
}

// Nothing unless the node matches exactly one character.
std::optional<Bytes> bytesOf(Regexp& node) {
  if (node.op() == re2::kRegexpLiteral)
    return bytesOfLiteral(node.rune(), has(node, Regexp::FoldCase));
  if (node.op() != re2::kRegexpCharClass && node.op() != re2::kRegexpAnyChar) return {};
  Bytes bytes{};
  for (size_t byte = 0; byte < bytes.size(); ++byte)
    bytes.at(byte) =
        node.op() == re2::kRegexpAnyChar || node.cc()->Contains(static_cast<int>(byte));
  return bytes;
}

}  // namespace

Backtracker::Backtracker(const RE2& pattern)
    : marks_(2 * (static_cast<size_t>(pattern.NumberOfCapturingGroups()) + 1)) {
  const auto release = [](Regexp* node) { node->Decref(); };
  const std::unique_ptr<Regexp, decltype(release)> simple(pattern.Regexp()->Simplify(), release);
  if (simple && compile(*simple)) add(Op::Accept);
  else steps_.clear();
}

size_t Backtracker::add(Op op, size_t target) {
  steps_.push_back({op, target});
  return steps_.size() - 1;
}

bool Backtracker::compile(Regexp& node) {
  if (steps_.size() > kMostSteps) return false;
  const auto addOne = [this](const std::optional<Bytes>& bytes) {
    if (bytes) steps_[add(Op::One)].takes = *bytes;
    return bytes.has_value();
  };
  const std::span parts(node.sub(), static_cast<size_t>(node.nsub()));
  switch (node.op()) {
    case re2::kRegexpEmptyMatch: return true;
    case re2::kRegexpBeginText: add(Op::AtStart); return true;
    case re2::kRegexpEndText: add(Op::AtEnd); return true;
    case re2::kRegexpLiteralString:
      return std::all_of(node.runes(), node.runes() + node.nrunes(), [&](re2::Rune rune) {
        return addOne(bytesOfLiteral(rune, has(node, Regexp::FoldCase)));
      });
    case re2::kRegexpConcat:
      return std::ranges::all_of(parts, [this](Regexp* part) { return compile(*part); });
    case re2::kRegexpAlternate: return compileAlternatives(parts);
    case re2::kRegexpCapture:
      add(Op::Mark, 2 * static_cast<size_t>(node.cap()));
      if (!compile(*parts[0])) return false;
      add(Op::Mark, 2 * static_cast<size_t>(node.cap()) + 1);
      return true;
    case re2::kRegexpPlus: return compile(*parts[0]) && compileRepeat(node);
    case re2::kRegexpStar:
    case re2::kRegexpQuest: return compileRepeat(node);
    default: return addOne(bytesOf(node));
  }
}

bool Backtracker::compileAlternatives(std::span<Regexp*> alternatives) {
  std::vector<size_t> exits;
  for (Regexp* alternative : alternatives.first(alternatives.size() - 1)) {
    const size_t fork = add(Op::Fork);
    if (!compile(*alternative)) return false;
    exits.push_back(add(Op::Jump));
    steps_[fork].target = steps_.size();
  }
  if (!compile(*alternatives.back())) return false;
  for (const size_t exit : exits) steps_[exit].target = steps_.size();
  return true;
}

// A loop whose body matches nothing never ends, and so is left to RE2.
bool Backtracker::compileRepeat(Regexp& node) {
  Regexp& body = *node.sub()[0];
  const bool isLazy = has(node, Regexp::NonGreedy);
  const bool loops = node.op() != re2::kRegexpQuest;
  if (const std::optional<Bytes> bytes = bytesOf(body); bytes && loops && !isLazy) {
    steps_[add(Op::Run)].takes = *bytes;
    return true;
  }
  const size_t fork = add(Op::Fork, steps_.size() + 2);
  const size_t exit = isLazy ? add(Op::Jump) : fork;
  if (!compile(body)) return false;
  if (loops) add(Op::Jump, fork);
  steps_[exit].target = steps_.size();
  return true;
}

std::optional<bool> Backtracker::match(std::string_view line, std::span<std::string_view> groups) {
  if (steps_.empty() || line.size() > kLongestLine) return {};
  size_t budget = 16 * line.size() + 256;
  const size_t lastStart = steps_[0].op == Op::AtStart ? 0 : line.size();
  std::optional<bool> matches = false;
  std::ranges::fill(marks_, kUnset);
  for (size_t start = 0; start <= lastStart && matches == false; ++start)
    matches = run(line, start, budget);
  for (size_t group = 1; matches == true && group < groups.size(); ++group) {
    const size_t begin = marks_[2 * group];
    groups[group] =
        begin == kUnset ? std::string_view() : line.substr(begin, marks_[2 * group + 1] - begin);
  }
  return matches;
}

std::optional<bool> Backtracker::run(std::string_view line, size_t start, size_t& budget) {
  const auto takes = [line](const Step& step, size_t at) {
    return at < line.size() && step.takes[static_cast<uint8_t>(line[at]) & 127U];
  };
  choices_.clear();
  size_t left = budget;
  for (size_t next = 0, at = start; left-- != 0;) {
    const Step& step = steps_[next++];
    bool holds = true;
    switch (step.op) {
      case Op::One: holds = takes(step, at++); break;
      case Op::Run: {
        const size_t first = at;
        while (takes(step, at)) ++at;
        if (at != first) choices_.push_back({next, first, at - 1});
        left -= std::min(left, at - first);
        break;
      }
      case Op::Fork: choices_.push_back({step.target, at, at}); break;
      case Op::Jump: next = step.target; break;
      case Op::Mark:
        choices_.push_back({kRestore, step.target, std::exchange(marks_[step.target], at)});
        break;
      case Op::AtStart: holds = at == 0; break;
      case Op::AtEnd: holds = at == line.size(); break;
      case Op::Accept: return true;
    }
    if (holds) continue;

    for (; !choices_.empty() && choices_.back().step == kRestore; choices_.pop_back())
      marks_[choices_.back().first] = choices_.back().last;
    if (choices_.empty()) {
      budget = left;
      return false;
    }
    Choice& choice = choices_.back();
    next = choice.step;
    at = choice.last--;
    if (at == choice.first) choices_.pop_back();
  }
  return {};
}

}  // namespace cborseek::lines
