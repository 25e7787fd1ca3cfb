#include "write/stripe/shredder.hpp"

#include "cbor/wire/utf8.hpp"

namespace cborseek {
namespace {

// Whether a value that starts with this byte may be a map, once it is resolved.
CBORSEEK_INLINE bool mayBeMap(uint8_t first) {
  return first >= initialByte(Kind::Map, 0) && first < initialByte(Kind::Simple, 0) &&
         first != initialByte(Kind::Tag, tag::kDateEpoch);
}

}  // namespace

Shredder::Shredder(uint64_t mostEntryBytes) : mostEntryBytes_(mostEntryBytes) {
  paths_.push_back({profile_.root(), "", true, true, 0});
}

bool Shredder::bearsOnRole(std::string_view path) {
  const auto startsName = [&](const RoleName& name) {
    return name.isSpelled(path, 0, path.size()) &&
           (path.size() == name.path.size() || name.path[path.size()] == '.');
  };
  return changesScale(path) ||
         std::ranges::any_of(std::array{Role::Time, Role::Level, Role::Message}, [&](Role role) {
           return std::ranges::any_of(namesOf(role), startsName);
         });
}

void Shredder::add(const LoadedBlock& block, Row row, uint64_t offset, const Layouts& layouts,
                   const Layouts::Fit* fit) {
  starts_.push_back(offset);
  row_ = row;
  ++record_;
  Resolver& resolver = block.resolver;
  try {
    if (const std::vector<Slot>* slots =
            fit != nullptr ? slots_.find(layouts, *fit, offset) : nullptr) {
      for (const auto [path, spot, shape] : *slots) {
        const auto at = static_cast<uint32_t>(offset - block.origin + fit->offsetOf(spot));
        if (shape != Shape::Leaf || !mayBeMap(block.window[at])) [[likely]] {
          path->spots.push_back({at, row, shape});
        } else {
          resolver.enter(offset);
          walk(block, *path, block.origin + at, nullptr);
        }
      }
      return;
    }
    resolver.enter(offset);
    resolver.takeReliance();
    std::optional<Study> study;
    if (fit != nullptr) study.emplace(Study{layouts, *fit});
    walk(block, paths_[0], offset, study ? &*study : nullptr);
    if (study && study->isRepeatable)
      slots_.note(layouts, *fit, resolver.takeReliance(), std::move(study->slots));
  } catch (const Error&) {
    markOdd(block.number);
  }
}

// Returns the offset after the value.
uint64_t Shredder::walk(const LoadedBlock& block, Path& path, uint64_t offset, Study* study) {
  Resolver& resolver = block.resolver;
  Value value = resolver.resolve({offset});
  // Only at the top do roles look within a tag.
  const bool isTagged = path.depth == 0 && value.kind == Kind::Tag;
  if (isTagged) value = resolver.open(value);
  const bool descends = value.kind == Kind::Map && path.depth < kStoredScope.depth;
  isExact_ = isExact_ && !(isTagged && descends);
  const Shape shape = !descends                          ? Shape::Leaf
                      : Children(resolver, value).next() ? Shape::Map
                                                         : Shape::EmptyMap;
  path.spots.push_back({static_cast<uint32_t>(offset - block.origin), row_, shape});

  if (study != nullptr) {
    const size_t distance = offset - starts_.back();
    const bool isOpaque = study->layouts.isOpaque(study->fit, distance);
    study->slots.push_back({&path, study->fit.spotOf(distance), isOpaque ? Shape::Leaf : shape});
    if (isOpaque) study = nullptr;
  }
  if (!descends)
    return value.end != 0 && value.head == offset ? value.end : skip(resolver.reader(), offset);
  const uint64_t end = walkEntries(block, path, value, study);
  return value.head == offset ? end : skip(resolver.reader(), offset);
}

uint64_t Shredder::walkEntries(const LoadedBlock& block, Path& path, const Value& map,
                               Study* study) {
  Children entries(block.resolver, map);
  while (entries.next()) {
    const Key key = entries.key();
    const uint64_t offset = entries.offset();
    Path* member = memberOf(path, key, offset);
    if (member != nullptr && std::exchange(member->lastRecord, record_) != record_) {
      entries.pass(walk(block, *member, offset, study));
      continue;
    }
    if (member == nullptr) lose(block, path, key, offset);
    else markOdd(block.number);
    if (study != nullptr) study->isRepeatable = false;
    entries.skipValue();
  }
  return entries.offset();
}

// Null if there is no room for another path.
Shredder::Path* Shredder::memberOf(Path& path, Key key, uint64_t offset) {
  constexpr size_t kLongestPath = 256;
  if (const auto known = path.members.find(asText(key.encoded())); known != path.members.end())
    return known->second;
  if (path.text.size() + key.encoded().size() > kLongestPath) return nullptr;
  const bool isNamed = key.isNamed() && utf8::isValid(asBytes(key.name()));
  profile_.startChunk(offset);
  ProfileNode* node = profile_.member(path.node, isNamed ? key.name() : asText(key.encoded()),
                                      isNamed, path.depth + 1);
  if (node == nullptr) return nullptr;

  // A keyword is the same member as the text of its name.
  const auto same = std::ranges::find(path.members, node,
                                      [](const auto& member) { return &member.second->node; });
  Path* member = same != path.members.end() ? same->second : nullptr;
  if (member == nullptr) {
    const bool isTextual = path.isTextual && isNamed;
    std::string text = !isTextual ? "" : path.depth == 0 ? node->key : path.text + '.' + node->key;
    const bool isListed = isRunOfKeys(text);
    paths_.push_back({*node, std::move(text), isListed, isTextual, path.depth + 1,
                      isListed ? std::make_unique<FieldValues>() : nullptr});
    member = &paths_.back();
  }
  return path.members[std::string(asText(key.encoded()))] = member;
}

void Shredder::lose(const LoadedBlock& block, Path& path, Key key, uint64_t offset) {
  isExact_ = false;
  path.isOpen = true;
  if (!key.isNamed()) return;
  if (path.depth == 0 && bearsOnRole(key.name())) markOdd(block.number);
  const uint8_t first = block.window[offset - block.origin];
  const bool hasKeys = first >= initialByte(Kind::Array, 0) && first < initialByte(Kind::Simple, 0);
  if (hasKeys || key.name().find('.') != std::string_view::npos)
    path.hiding |= uint64_t{1} << block.number;
}

void Shredder::markOdd(size_t block) {
  isExact_ = false;
  paths_[0].isOpen = true;
  oddBlocks_ |= uint64_t{1} << block;
}

// Ids get a filter however many they are, but other values only a column, if its dictionary fits.
bool Shredder::isHopeless(const FieldValues& values) const {
  constexpr size_t kFairSample = 2048;
  const bool neverRepeats =
      values.size() >= kFairSample && values.entryCount() > values.size() * 7 / 8;
  const uint64_t expected = values.entryBytes() *
                            (neverRepeats ? StripeHead::kMostBlocks : values.blocks()) /
                            values.blocks();
  return expected > mostEntryBytes_ && !values.hasTokens();
}

void Shredder::endBlock(const LoadedBlock& block) {
  for (Path& path : paths_) {
    if (path.spots.empty()) continue;
    take(block, path);
    path.spots.clear();
    if (!path.values) continue;
    path.values->endBlock(block.number);
    if (isHopeless(*path.values)) path.values.reset();
  }
  starts_.clear();
}

void Shredder::take(const LoadedBlock& block, Path& path) {
  FieldValues* values = path.values.get();
  const ByteView window = block.window;
  for (const Path::Spot spot : path.spots) {
    if (spot.shape != Shape::Leaf) {
      profile_.startChunk(block.origin + spot.offset);
      ++profile_
            .tally(path.node, spot.shape == Shape::Map ? Sort::Map : Sort::EmptyMap, ValueType::Map)
            .count;
      ++path.node.records;
      if (values != nullptr) values->addUnknown(spot.row);
      continue;
    }
    const PlainValue value = PlainValue::of(window, spot.offset);
    const bool isCounted = !isExact_ || path.types.count(path.node, value, window);
    if (!isCounted || value.kind == PlainValue::Kind::Other) [[unlikely]]
      takeSlowly(block, path, spot, value, isCounted);
    if (values != nullptr && value.kind != PlainValue::Kind::Other)
      values->addPlain(spot.row, value, &window[spot.offset]);
  }
}

void Shredder::takeSlowly(const LoadedBlock& block, Path& path, Path::Spot spot,
                          const PlainValue& value, bool isCounted) {
  const Place place{block.origin + spot.offset};
  try {
    block.resolver.enter(starts_[spot.row]);
    reader_.look(block.resolver, place);
    if (!isCounted) {
      profile_.startChunk(place.offset);
      profile_.startRecord();
      profile_.add(path.node, reader_, place, path.depth);
      path.types.learn(profile_, path.node, value, block.window);
    }
    if (value.kind != PlainValue::Kind::Other) return;
    if (reader_.open(place).isContainer()) {
      path.isOpen = true;
      path.hiding |= uint64_t{1} << block.number;
    }
    if (path.values) path.values->addFound(spot.row, reader_, {{&place, 1}});
  } catch (const Error&) {
    markOdd(block.number);
  }
}

uint64_t Shredder::spoiledFor(const Path& path) const {
  uint64_t spoiled = oddBlocks_;
  for (const Path& outer : paths_) {
    if (outer.hiding != 0 && outer.isListed && isWithin(path.text, outer.text))
      spoiled |= outer.hiding;
  }
  return spoiled;
}

}  // namespace cborseek
