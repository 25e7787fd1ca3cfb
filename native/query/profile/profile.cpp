#include "query/profile/profile.hpp"

#include "cbor/resolve/transcoder.hpp"
#include "cbor/wire/utf8.hpp"
#include "query/report.hpp"

namespace cborseek {
namespace {

using Tally = ProfileNode::Tally;

uint64_t endOf(Resolver& resolver, Place place, const NodeTable* index) {
  return index != nullptr && place.isPlain() ? skip(resolver.reader(), *index, place.offset)
                                             : skip(resolver.reader(), place);
}

template <class Item, class First>
std::vector<const Item*> inOrderOfSighting(const std::vector<Item>& items, First first) {
  std::vector<const Item*> sorted;
  sorted.reserve(items.size());
  for (const Item& item : items) sorted.push_back(&item);
  std::ranges::sort(sorted, {}, [&](const Item* item) { return first(*item); });
  return sorted;
}

void appendTally(Buffer& out, const Tally& tally) {
  Report report(out);
  report.add("sort", nameOf(tally.sort));
  report.add("type", static_cast<uint64_t>(tally.type));
  if (tally.tag) report.add("tag", *tally.tag);
  report.add("count", tally.count);
  if (!tally.example.empty()) appendBytes(report.add("example"), tally.example.view());
}

void appendNode(Buffer& out, const ProfileNode& node) {
  Report report(out);
  if (node.isNamed) report.add("key", node.key);
  else appendBytes(report.add("key"), asBytes(node.key));
  report.add("step", node.first.step);
  report.add("records", node.records);
  report.addFlag("isPartial", node.isPartial);
  node.traits.append(report.add("traits"));
  appendHead(report.add("tallies"), Kind::Array, node.tallies.size());
  for (const Tally* tally : inOrderOfSighting(node.tallies, [](auto& one) { return one.first; }))
    appendTally(out, *tally);
  if (node.elements) appendNode(report.add("elements"), *node.elements);
  appendHead(report.add("members"), Kind::Array, node.members.size());
  for (const auto* member : inOrderOfSighting(node.members, [](auto& one) { return one->first; }))
    appendNode(out, **member);
}

}  // namespace

uint64_t Profile::add(ProfileNode& node, FieldReader& reader, Place place, unsigned depth,
                      const NodeTable* index) {
  Resolver& resolver = reader.resolver();
  if (std::exchange(node.lastRecord_, record_) != record_) ++node.records;
  const Value stored = resolver.resolve(place);
  const bool isTagged = stored.kind == Kind::Tag;
  const Value value = isTagged ? reader.open(place) : stored;
  const bool isEmptyMap = value.kind == Kind::Map && !Children(resolver, value).next();
  Tally& tally =
      this->tally(node, isEmptyMap ? Sort::EmptyMap : sortOf(resolver, value, node.traits),
                  valueTypeOf(isTagged ? resolver.open(stored, reader.structuralTags()) : stored),
                  isTagged ? std::optional(stored.argument) : std::nullopt);
  ++tally.count;
  if (!value.isContainer() || tally.type == ValueType::Tag) offerExample(tally, resolver, place);
  if (!value.isContainer())
    return !isTagged && value.end != 0 ? value.end : endOf(resolver, place, index);

  Children entries(resolver, value);
  const bool isWhole =
      depth < scope_.depth && addEntries(node, reader, entries, value.kind, depth + 1, index);
  node.isPartial = node.isPartial || !isWhole;
  return isWhole && !isTagged ? entries.offset() : endOf(resolver, place, index);
}

// Returns whether it got to their end.
bool Profile::addEntries(ProfileNode& node, FieldReader& reader, Children& entries, Kind kind,
                         unsigned depth, const NodeTable* index) {
  ProfileNode** likely = &node.likelyFirst_;
  while (entries.next()) {
    ProfileNode* within = nullptr;
    if (kind == Kind::Array) {
      if (entries.position() == scope_.elements) return false;
      within = elementsOf(node);
    } else if (const Key key = entries.key(); *likely != nullptr && key.isNamed() &&
                                              (*likely)->isNamed &&
                                              sameText((*likely)->key, key.name())) {
      within = *likely;
    } else {
      const bool isNamed = key.isNamed() && utf8::isValid(asBytes(key.name()));
      within = *likely = member(node, isNamed ? key.name() : asText(key.encoded()), isNamed, depth);
    }
    if (within == nullptr) return false;
    likely = &within->likelyNext_;
    entries.pass(add(*within, reader, entries.value(), depth, index));
  }
  return true;
}

std::unique_ptr<ProfileNode> Profile::newNode() {
  if (paths_ == scope_.paths) return nullptr;
  ++paths_;
  auto node = std::make_unique<ProfileNode>();
  node->first = {now_.chunk, now_.step++};
  return node;
}

ProfileNode* Profile::memberOf(ProfileNode& node, std::string_view key, bool isNamed, size_t most) {
  std::string spelling(1, isNamed ? 'n' : 'e');
  spelling += key;
  if (const auto known = node.byKey_.find(spelling); known != node.byKey_.end())
    return known->second;
  std::unique_ptr<ProfileNode> member = node.members.size() < most ? newNode() : nullptr;
  if (!member) return nullptr;
  member->key = key;
  member->isNamed = isNamed;
  return node.byKey_[std::move(spelling)] = node.members.emplace_back(std::move(member)).get();
}

Tally& Profile::tally(ProfileNode& node, Sort sort, ValueType type, std::optional<uint64_t> tag) {
  // Tags that never repeat would make a list without end.
  constexpr size_t kMostTallies = 64;
  for (Tally& tally : node.tallies) {
    if (tally.sort == sort && tally.type == type &&
        (tally.tag == tag || node.tallies.size() >= kMostTallies))
      return tally;
  }
  return node.tallies.emplace_back(Tally{sort, type, tag, 0, {now_.chunk, now_.step++}});
}

void Profile::offerExample(Tally& tally, Resolver& resolver, Place place) const {
  if (scope_.exampleBytes == 0 || !tally.example.empty()) return;
  Skipper skipper(place.offset);
  const bool isShort = place.cellTag != 0 ||
                       (skipper.advance(resolver.reader(), place.offset + scope_.exampleBytes) &&
                        skipper.offset() - place.offset <= scope_.exampleBytes);
  Buffer example;
  if (isShort) transcode(resolver, place, example);
  tally.example = std::move(example);
}

void Profile::merge(ProfileNode& node, const ProfileNode& other, unsigned depth) {
  node.first = node.records == 0 ? other.first : std::min(node.first, other.first);
  node.records += other.records;
  node.traits.merge(other.traits);
  node.isPartial = node.isPartial || other.isPartial;
  for (const Tally& theirs : other.tallies) {
    Tally& ours = tally(node, theirs.sort, theirs.type, theirs.tag);
    const bool isEarlier = ours.count == 0 || theirs.first < ours.first;
    if (isEarlier) ours.first = theirs.first;
    if (ours.example.empty() || (isEarlier && !theirs.example.empty()))
      ours.example = theirs.example;
    ours.count += theirs.count;
  }

  const auto mergeInto = [&](ProfileNode* ours, const ProfileNode& theirs) {
    if (ours != nullptr) merge(*ours, theirs, depth + 1);
    else node.isPartial = true;
  };
  if (other.elements) mergeInto(elementsOf(node), *other.elements);
  for (const auto& theirs : other.members)
    mergeInto(member(node, theirs->key, theirs->isNamed, depth + 1), *theirs);
}

void Profile::rankSightings() {
  std::vector<Sighting*> all;
  for (std::vector<ProfileNode*> nodes{&root_}; !nodes.empty();) {
    ProfileNode& node = *nodes.back();
    nodes.pop_back();
    all.push_back(&node.first);
    for (Tally& tally : node.tallies) all.push_back(&tally.first);
    if (node.elements) nodes.push_back(node.elements.get());
    for (const auto& member : node.members) nodes.push_back(member.get());
  }
  std::ranges::sort(all, {}, [](const Sighting* sighting) { return *sighting; });
  for (size_t rank = 0; rank < all.size(); ++rank) *all[rank] = {0, rank};
}

void Profile::append(Buffer& out) const { appendNode(out, root_); }

}  // namespace cborseek
