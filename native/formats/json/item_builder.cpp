#include "formats/json/item_builder.hpp"

#include <array>
#include <bitset>
#include <numeric>

namespace cborseek::json {
namespace {

// Up to here, comparing each key with those before it beats sorting them.
constexpr size_t kFewMembers = 128;

}  // namespace

void ItemBuilder::close() {
  const Container container = open_.back();
  open_.pop_back();
  uint64_t count = std::exchange(count_, container.countOutside);
  if (container.kind == Kind::Map) {
    const std::span<const Member> members = std::span(members_).last(count);
    if (mayRepeat(members)) count = dropRepeats(members);
    members_.resize(members_.size() - members.size());
  }

  const unsigned width = argumentWidth(count);
  if (width == 0) {
    out_.data()[container.start] = initialByte(container.kind, static_cast<uint8_t>(count));
    return;
  }
  // Appending the head makes the room that it then needs at the front.
  const size_t end = out_.size();
  appendHead(out_, container.kind, count, width);
  std::array<uint8_t, kMaxHeadSize> head{};
  std::memcpy(head.data(), out_.data() + end, 1 + width);
  uint8_t* const start = out_.data() + container.start;
  std::memmove(start + 1 + width, start + 1, end - container.start - 1);
  std::memcpy(start, head.data(), 1 + width);
  out_.truncate(end + width);
}

void ItemBuilder::moveTo(Buffer& to) {
  if (to.empty()) std::swap(to, out_);
  else to.append(out_.view());
  out_.clear();
}

void ItemBuilder::discard() {
  out_.clear();
  open_.clear();
  members_.clear();
}

bool ItemBuilder::mayRepeat(std::span<const Member> members) const {
  if (members.size() > kFewMembers) return true;
  std::bitset<256> seen;
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    const size_t bit = member.fingerprint * 0x9e3779b97f4a7c15U >> 56;
    if (seen[bit]) {
      for (const Member& earlier : members.first(i)) {
        if (earlier.fingerprint == member.fingerprint && keyOf(earlier) == keyOf(member))
          return true;
      }
    }
    seen[bit] = true;
  }
  return false;
}

uint64_t ItemBuilder::dropRepeats(std::span<const Member> members) {
  constexpr size_t kDropped = SIZE_MAX;
  std::vector<size_t> sorted(members.size());
  std::iota(sorted.begin(), sorted.end(), size_t{0});
  // For each place, the member that goes there.
  std::vector<size_t> winners = sorted;
  const auto identity = [&](size_t i) {
    return std::pair(members[i].fingerprint, keyOf(members[i]));
  };
  std::sort(sorted.begin(), sorted.end(), [&](size_t a, size_t b) {
    return std::pair(identity(a), a) < std::pair(identity(b), b);
  });

  uint64_t count = 0;
  size_t first = 0;
  for (const size_t i : sorted) {
    if (count != 0 && identity(i) == identity(first)) {
      winners[first] = i;
      winners[i] = kDropped;
    } else {
      first = i;
      ++count;
    }
  }
  if (count == members.size()) return count;

  Buffer kept;
  for (const size_t i : winners) {
    if (i == kDropped) continue;
    const size_t end = i + 1 < members.size() ? members[i + 1].start : out_.size();
    kept.append(out_.view().subspan(members[i].start, end - members[i].start));
  }
  out_.truncate(members.front().start);
  out_.append(kept.view());
  return count;
}

}  // namespace cborseek::json
