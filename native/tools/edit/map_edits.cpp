#include "tools/edit/map_edits.hpp"

#include <iterator>
#include <set>

#include "cbor/resolve/children.hpp"

namespace cborseek {
namespace {

// `MapSearch` scans a small map anew for each key, skipping values that may be most of the file.
constexpr uint64_t kMostListedKeys = 64;
constexpr uint64_t kSearchesBeforeListing = 8;
constexpr size_t kKeptSearches = 8;

std::string bytesOfKey(Key key) { return std::string(asText(key.encoded())); }

Buffer keywordFor(std::string_view name) {
  Buffer keyword;
  appendKeyword(keyword, name);
  return keyword;
}

// Sets an entry of a `std::map`, or without `value` erases it.
template <class Table>
void assignEntry(Table& table, const typename Table::key_type& key,
                 const std::optional<typename Table::mapped_type>& value, Undo* undo) {
  if (undo != nullptr) {
    const auto old = table.find(key);
    const auto before = old == table.end() ? std::nullopt : std::optional(old->second);
    undo->emplace_back([&table, key, before] { assignEntry(table, key, before, nullptr); });
  }
  if (value) table.insert_or_assign(key, *value);
  else table.erase(key);
}

// Calls `visit(start, key, value)` for each stored entry. The key is valid until the next read.
template <class Visit>
void forEachStoredEntry(Navigator& navigator, const Value& map, Visit visit) {
  const std::optional<Node> node = navigator.snapshot()->nodes().find(map.head);
  const bool anchored = map.arrangement == Arrangement::Plain && node && node->stride == 1 &&
                        node->count == map.argument;
  for (Children entries(navigator.resolver(), map); entries.next();) {
    const uint64_t start = entries.offset();
    const Key key = entries.key();
    visit(start, key, entries.value());
    const uint64_t next = entries.position() + 1;
    if (next == map.argument) break;
    entries.pass(anchored ? start + node->anchors.delta(next) : navigator.end(entries.value()));
  }
}

bool bytewiseBefore(std::string_view a, std::string_view b) { return a < b; }
bool shorterBefore(std::string_view a, std::string_view b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

// Finds where new keys would go if the stored keys, which it is shown in turn, are in one order.
class SortedPlaces {
 public:
  using Order = bool (*)(std::string_view, std::string_view);

  SortedPlaces(Order before, std::vector<Change> inserts)
      : before_(before), inserts_(std::move(inserts)) {
    std::ranges::sort(inserts_, before, [](const Change& insert) { return asText(insert.key); });
  }

  void pass(uint64_t start, std::string_view key) {
    if (!sorted_ || inserts_.empty()) return;
    sorted_ = before_(previous_, key);
    previous_ = key;
    for (; placed_ < inserts_.size() && before_(asText(inserts_[placed_].key), key); ++placed_)
      inserts_[placed_].at = start;
  }

  bool sorted() const { return sorted_; }
  const std::vector<Change>& inserts() const { return inserts_; }

 private:
  Order before_;
  std::vector<Change> inserts_;
  size_t placed_ = 0;
  std::string previous_;
  bool sorted_ = true;
};

}  // namespace

Buffer MapEdits::keyFor(const Path& pointer, size_t segment) {
  const std::string_view name = pointer.name(segment, segment + 1);
  Buffer text;
  appendText(text, name);
  if (locate(Key(text.view()))) return text;

  const uint8_t first = firstKeyInitial();
  if (const std::optional<int64_t> number = pointer.number(segment)) {
    Buffer integer;
    if (*number >= 0) appendHead(integer, Kind::Unsigned, static_cast<uint64_t>(*number));
    else appendHead(integer, Kind::Negative, static_cast<uint64_t>(-1 - *number));
    if (first < initialByte(Kind::Bytes, 0) || locate(Key(integer.view()))) return integer;
  }
  Buffer keyword = keywordFor(name);
  return first == keyword.data()[0] ? keyword : text;
}

// Of the key in normal form. Text stands in for no key, and for a tag that is no keyword.
uint8_t MapEdits::firstKeyInitial() {
  const Value map = self_.open();
  Children entries(self_.origin->navigator().resolver(), map);
  if (entries.next()) {
    const Key key = entries.key();
    if (key.isNamed() || key.encoded()[0] < initialByte(Kind::Bytes, 0)) return key.encoded()[0];
  }
  return initialByte(Kind::Text, 0);
}

std::optional<Piece> MapEdits::find(Key key) {
  const std::optional<Found> found = locate(key);
  return found ? std::optional(found->piece) : std::nullopt;
}

void MapEdits::set(Key key, const Piece& piece, Undo& undo) { add(key, piece, undo); }

void MapEdits::add(Key key, const Piece& piece, Undo& undo) {
  const std::optional<Found> found = locate(key);
  if (!found) assignEntry(added_, bytesOfKey(key), Added{piece, additions_++}, &undo);
  else if (!found->stored)
    assignEntry(added_, found->key, Added{piece, added_[found->key].order}, &undo);
  else assignEntry(touched_, found->stored->offset, Touched{*found->stored, piece}, &undo);
}

void MapEdits::remove(Key key, Undo& undo) {
  const Found found = locate(key).value();
  if (found.stored) assignEntry(touched_, found.stored->offset, Touched{*found.stored, {}}, &undo);
  else assignEntry(added_, found.key, std::nullopt, &undo);
}

std::optional<MapEdits::Found> MapEdits::locate(Key key) {
  std::optional<Found> found = locateExact(key);
  // The search of stored keys has tried the keyword, unless it met a text key that is now removed.
  const bool mayBeKeyword = !added_.empty() || !touched_.empty() || listed_;
  if (found || key.type() != Key::Type::Text || !mayBeKeyword) return found;
  return locateExact(Key(keywordFor(key.name()).view()));
}

std::optional<MapEdits::Found> MapEdits::locateExact(Key key) {
  if (const auto added = added_.find(bytesOfKey(key)); added != added_.end())
    return Found{added->second.piece, {}, added->first};
  const std::optional<Place> stored = findStored(key);
  if (!stored) return {};
  const auto touched = touched_.find(stored->offset);
  if (touched == touched_.end()) return Found{self_.child(*stored), stored, {}};
  if (!touched->second.piece) return {};
  return Found{*touched->second.piece, stored, {}};
}

std::optional<Place> MapEdits::findStored(Key key) {
  if (const auto known = known_.find(bytesOfKey(key)); known != known_.end()) return known->second;
  if (listed_) return {};

  const Value map = self_.open();
  const bool scanned = map.argument <= kMostListedKeys || map.arrangement != Arrangement::Plain;
  if (scanned && ++searches_ > kSearchesBeforeListing) {
    listStored(map);
    return findStored(key);
  }
  const std::optional<Place> found = self_.origin->navigator().member(map, key);
  if (known_.size() == kKeptSearches) known_.clear();
  known_.emplace(bytesOfKey(key), found);
  return found;
}

void MapEdits::listStored(const Value& map) {
  known_.clear();
  forEachStoredEntry(self_.origin->navigator(), map, [&](uint64_t /*start*/, Key key, Place value) {
    known_.try_emplace(bytesOfKey(key), value);
  });
  listed_ = true;
}

std::vector<Change> MapEdits::changes() {
  std::vector<Change> changes;
  bool removals = false;
  for (const auto& [offset, touched] : touched_) {
    if (touched.piece) noteValue(changes, self_, touched.stored, *touched.piece);
    else removals = true;
  }

  const Value map = self_.open();
  const std::optional<Node> node = self_.origin->navigator().snapshot()->nodes().find(map.head);
  const bool distinctKeys = map.arrangement != Arrangement::Plain || (node && node->sorted);
  const bool replacements = std::ranges::count(changes, Change::Type::Replace, &Change::type) != 0;
  if (removals || !added_.empty() || (replacements && !distinctKeys)) return compareWithStored();
  return changes;
}

std::vector<Change> MapEdits::compareWithStored() {
  Navigator& navigator = self_.origin->navigator();
  Reader& in = navigator.resolver().reader();
  const Value map = self_.open();

  std::vector<Change> inserts;
  if (!added_.empty()) {
    const uint64_t end = navigator.end({map.head}) - (map.indefinite ? 1 : 0);
    std::map<uint64_t, Change> inOrder;
    for (const auto& [key, added] : added_)
      inOrder.emplace(added.order,
                      Change{Change::Type::Insert, end, {}, added.piece, asBytes(key)});
    for (const auto& entry : inOrder) inserts.push_back(entry.second);
  }
  SortedPlaces preferred(bytewiseBefore, inserts);
  SortedPlaces other(shorterBefore, inserts);
  if (preferredSort_ == KeySort::ShorterFirst) std::swap(preferred, other);

  std::vector<Change> changes;
  std::set<std::string, std::less<>> overwritten;
  auto touched = touched_.begin();
  forEachStoredEntry(navigator, map, [&](uint64_t start, Key key, Place value) {
    std::string_view bytes = asText(key.encoded());
    const Change removal{Change::Type::Remove, start, value, {}, {}};
    if (touched != touched_.end() && touched->first == value.offset) {
      const std::optional<Piece>& piece = (touched++)->second.piece;
      if (piece) noteValue(changes, self_, value, *piece);
      else changes.push_back(removal);
      if (!piece || !piece->isStoredAt(self_, value)) overwritten.emplace(bytes);
    } else if (overwritten.contains(bytes)) {
      changes.push_back(removal);
    }
    // A profile sorts floats at the width that it writes them, which the normal form hides.
    if (!key.isNamed() && map.arrangement == Arrangement::Plain)
      bytes = asText(in.read(start, value.offset - start));
    preferred.pass(start, bytes);
    other.pass(start, bytes);
  });

  if (preferred.sorted()) inserts = preferred.inserts();
  else if (other.sorted()) inserts = other.inserts();
  std::vector<Change> merged;
  std::ranges::merge(inserts, changes, std::back_inserter(merged), {}, &Change::at, &Change::at);
  return merged;
}

}  // namespace cborseek
