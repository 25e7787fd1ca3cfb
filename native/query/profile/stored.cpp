#include "query/profile/stored.hpp"

#include "cbor/wire/utf8.hpp"
#include "index/stripe/packing.hpp"

namespace cborseek {
namespace {

bool packNode(const ProfileNode& node, Buffer& out) {
  if (node.isPartial) return false;
  const Traits& traits = node.traits;
  for (const uint64_t number :
       {node.first.step, node.records, traits.flags(), static_cast<uint64_t>(traits.digits),
        static_cast<uint64_t>(traits.places), uint64_t{node.tallies.size()}})
    appendCount(out, number);
  for (const ProfileNode::Tally& tally : node.tallies) {
    appendCount(out, static_cast<uint64_t>(tally.sort));
    appendCount(out, static_cast<uint64_t>(tally.type));
    appendCount(out, tally.tag ? 1 : 0);
    if (tally.tag) appendCount(out, *tally.tag);
    appendCount(out, tally.count);
    appendCount(out, tally.first.step);
    appendBytes(out, tally.example.view());
  }
  appendCount(out, node.elements ? 1 : 0);
  if (node.elements && !packNode(*node.elements, out)) return false;
  appendCount(out, node.members.size());
  for (const auto& member : node.members) {
    appendBytes(out, asBytes(member->key));
    appendCount(out, member->isNamed ? 1 : 0);
    if (!packNode(*member, out)) return false;
  }
  return true;
}

class ProfileReader {
 public:
  ProfileReader(ByteView packed, uint64_t chunk, Profile& profile)
      : in_(packed), chunk_(chunk), profile_(profile) {}

  // A node that the scope has no room for is null.
  void read(ProfileNode* node, unsigned depth) {
    const Profile::Scope& scope = profile_.scope();
    Unpacker::require(node != nullptr && depth <= std::min(scope.depth, kStoredScope.depth));
    node->first = {chunk_, in_.count()};
    node->records = in_.count(UINT32_MAX);
    node->traits.setFlags(in_.count());
    node->traits.digits = static_cast<int64_t>(in_.count(INT64_MAX));
    node->traits.places = static_cast<int64_t>(in_.count(INT64_MAX));
    for (uint64_t left = in_.count(); left != 0; --left) {
      const Sort sort = in_.choice(Sort::Tag);
      const ValueType type = in_.choice(ValueType::Tag);
      ProfileNode::Tally& tally = profile_.tally(
          *node, sort, type, in_.count(1) == 1 ? std::optional(in_.count()) : std::nullopt);
      tally.count = in_.count(UINT32_MAX);
      tally.first = {chunk_, in_.count()};
      if (const ByteView example = in_.bytes(); example.size() <= scope.exampleBytes)
        tally.example = Buffer(example);
    }
    if (in_.count(1) == 1) read(profile_.elementsOf(*node), depth + 1);
    for (uint64_t left = in_.count(); left != 0; --left) {
      const std::string_view key = asText(in_.bytes());
      const bool isNamed = in_.count(1) == 1;
      Unpacker::require(!isNamed || utf8::isValid(asBytes(key)));
      read(profile_.member(*node, key, isNamed, depth + 1), depth + 1);
    }
  }

 private:
  Unpacker in_;
  uint64_t chunk_;
  Profile& profile_;
};

}  // namespace

bool packProfile(Profile& profile, Buffer& out) {
  profile.rankSightings();
  return packNode(profile.root(), out);
}

bool addStoredProfile(ByteView packed, uint64_t chunk, Profile& into) {
  // It does not say how long its arrays were, so a scan might stop short of some elements.
  if (into.scope().elements < kStoredScope.elements) return false;
  Profile stored(into.scope());
  try {
    ProfileReader(packed, chunk, stored).read(&stored.root(), 0);
  } catch (const Error&) {
    return false;
  }
  into.merge(stored);
  return true;
}

}  // namespace cborseek
