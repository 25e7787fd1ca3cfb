#include "read/map_search.hpp"

#include "cbor/resolve/children.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kSmallMap = 32;
// Hashing and sorting a map's keys costs about this many scans of it.
constexpr uint64_t kScansBeforeHashing = 8;
constexpr size_t kKeptMemos = 4096;
// Each entry takes 16 bytes.
constexpr size_t kKeptHashes = size_t{1} << 24;

// Keys that sort before this byte are integers and definite strings, whose spellings can be listed.
constexpr uint8_t kFirstIrregularKey = initialByte(Kind::Text, 31);

// Text and the keyword of that name hash alike, so one probe meets both.
uint64_t hashOf(Key key) {
  return std::hash<std::string_view>()(key.isNamed() ? key.name() : asText(key.encoded()));
}

// No item is a prefix of another, so the key's own length need not be known.
int compareStored(Reader& in, uint64_t offset, ByteView wanted) {
  const ByteView stored = in.read(offset, std::min<uint64_t>(wanted.size(), in.end() - offset));
  return asText(stored).compare(asText(wanted));
}

}  // namespace

std::optional<Place> MapSearch::find(const Value& map, Key key) {
  const bool large = map.arrangement == Arrangement::Plain && map.argument > kSmallMap;
  if (large) return findInLarge(map, key);
  return scan(map, key,
              map.arrangement == Arrangement::Plain ? nodes_.find(map.head) : std::nullopt);
}

uint64_t MapSearch::skipValue(uint64_t offset) {
  Reader& in = resolver_.reader();
  const uint64_t end = skipScalar(in, offset);
  return end != 0 ? end : skip(in, nodes_, offset);
}

std::optional<Place> MapSearch::scan(const Value& map, Key key, const std::optional<Node>& node) {
  const bool anchored = node && node->stride == 1 && node->count == map.argument;
  std::optional<Place> keyword;
  for (Children entries(resolver_, map); entries.next();) {
    const uint64_t start = entries.offset();
    const KeyMatch found = matchOf(entries.key(), key);
    if (found == KeyMatch::Exact) return entries.value();
    if (found == KeyMatch::Keyword && !keyword) keyword = entries.value();

    // The last value is never skipped: it may be most of the file, or unfinished.
    const uint64_t next = entries.position() + 1;
    if (next == map.argument) break;
    entries.pass(anchored ? start + node->anchors.delta(next) : skipValue(entries.offset()));
  }
  return keyword;
}

std::optional<Place> MapSearch::findInLarge(const Value& map, Key key) {
  if (memos_.size() >= kKeptMemos) {
    std::erase_if(memos_,
                  [](const auto& entry) { return entry.second.hashes.size() < kKeptMemos; });
    if (memos_.size() >= kKeptMemos / 2) memos_.clear();
    hashedKeys_ = 0;
    for (const auto& entry : memos_) hashedKeys_ += entry.second.hashes.size();
  }
  Memo& memo = memos_[map.head];

  const std::optional<Node> node = nodes_.find(map.head);
  if (node && node->sorted && node->count == map.argument) {
    if (!memo.lastInitial) memo.lastInitial = lastInitial(*node);
    const std::optional<Place> found = searchSorted(*node, key, *memo.lastInitial);
    if (found || *memo.lastInitial < kFirstIrregularKey) return found;
  }

  if (++memo.scans == kScansBeforeHashing && hashedKeys_ + map.argument <= kKeptHashes)
    hashKeys(map, memo);
  return memo.hashes.empty() ? scan(map, key, node) : searchHashes(memo, key);
}

uint8_t MapSearch::lastInitial(const Node& node) {
  const uint64_t last = node.anchors.size() - 1;
  const uint64_t entriesBefore = node.count - 1 - last * node.stride;
  return resolver_.reader().byte(
      skip(resolver_.reader(), nodes_, node.anchors[last], 2 * entriesBefore));
}

// Tries each head that could spell the key. Shorter ones sort first, so the first hit is the first
// duplicate.
std::optional<Place> MapSearch::searchSorted(const Node& node, Key key, uint8_t lastInitial) {
  const ByteView encoded = key.encoded();
  if (encoded[0] >= kFirstIrregularKey) return {};
  if (const std::optional<Place> found = searchStored(node, encoded)) return found;

  const MemorySource source(encoded);
  Reader own(source);
  const Head head = readHead(own, 0);
  for (unsigned width = std::max(1U, 2 * (head.size - 1U)); width <= 8; width *= 2) {
    spelling_.clear();
    appendHead(spelling_, head.kind, head.argument, width);
    if (spelling_.data()[0] > lastInitial) break;
    spelling_.append(encoded.subspan(head.size));
    if (const std::optional<Place> found = searchStored(node, spelling_.view())) return found;
  }
  return {};
}

std::optional<Place> MapSearch::searchStored(const Node& node, ByteView stored) {
  Reader& in = resolver_.reader();
  uint64_t low = 0;
  for (uint64_t high = node.anchors.size(); high - low > 1;) {
    const uint64_t middle = low + (high - low) / 2;
    (compareStored(in, node.anchors[middle], stored) <= 0 ? low : high) = middle;
  }

  uint64_t offset = node.anchors[low];
  for (uint64_t left = std::min(node.stride, node.count - low * node.stride);;) {
    const int order = compareStored(in, offset, stored);
    if (order == 0) return Place{offset + stored.size()};
    if (order > 0 || --left == 0) return {};
    offset = skipValue(skipValue(offset));
  }
}

void MapSearch::hashKeys(const Value& map, Memo& memo) {
  std::vector<HashedKey> hashes;
  for (Children entries(resolver_, map); entries.next();) {
    const uint64_t start = entries.offset();
    hashes.push_back({hashOf(entries.key()), start});
    if (hashes.size() == map.argument) break;
    entries.pass(skipValue(entries.offset()));
  }
  std::ranges::sort(hashes);
  hashedKeys_ += hashes.size();
  memo.hashes = std::move(hashes);
}

std::optional<Place> MapSearch::searchHashes(const Memo& memo, Key key) {
  std::optional<Place> keyword;
  for (const HashedKey& candidate :
       std::ranges::equal_range(memo.hashes, hashOf(key), {}, &HashedKey::hash)) {
    uint64_t offset = candidate.offset;
    const KeyMatch found = matchOf(resolver_.key(offset), key);
    if (found == KeyMatch::Exact) return Place{offset};
    if (found == KeyMatch::Keyword && !keyword) keyword = Place{offset};
  }
  return keyword;
}

}  // namespace cborseek
