// The one account of which fields records have, and of what type. `fields()`, `schema()`,
// `diagnose()` and the columns of CSV are views of it.
#pragma once

#include <unordered_map>

#include "cbor/value/fields.hpp"
#include "index/node_table.hpp"
#include "query/profile/sort.hpp"

namespace cborseek {

// When a value was first seen. Threads that each read some chunks agree on the order.
struct Sighting {
  uint64_t chunk = 0;
  uint64_t step = 0;

  auto operator<=>(const Sighting&) const = default;
};

// The values at one path.
struct ProfileNode {
  // The values of one sort that are stored alike.
  struct Tally {
    Sort sort;
    ValueType type;
    // The values' outermost tag, if they have one.
    std::optional<uint64_t> tag{};
    uint64_t count = 0;
    Sighting first{};
    // The first value that is short enough. For `Missing`, the example is the record.
    Buffer example{};
  };

  // Text, or else any other key as it is encoded.
  std::string key;
  bool isNamed = true;
  Sighting first{};
  uint64_t records = 0;
  std::vector<Tally> tallies{};
  Traits traits{};
  // Whether it has had keys or elements that a limit has left out.
  bool isPartial = false;
  // Null unless an array has had an element.
  std::unique_ptr<ProfileNode> elements{};
  std::vector<std::unique_ptr<ProfileNode>> members{};

 private:
  friend class Profile;

  // By key, with a byte for `isNamed` before it.
  std::unordered_map<std::string, ProfileNode*> byKey_;
  // The member that came first last time, and the one that followed this one.
  ProfileNode* likelyFirst_ = nullptr;
  ProfileNode* likelyNext_ = nullptr;
  uint64_t lastRecord_ = 0;
};

// A tree of paths. Each thread fills its own, and they are merged.
class Profile {
 public:
  // How much it keeps.
  struct Scope {
    size_t paths = SIZE_MAX;
    // The keys of a record, and those of any other map.
    size_t columns = SIZE_MAX;
    size_t members = SIZE_MAX;
    unsigned depth = 0;
    // The maximum number of elements to inspect in each array.
    uint64_t elements = UINT64_MAX;
    uint64_t exampleBytes = 0;
  };

  explicit Profile(const Scope& scope) : scope_(scope) {}

  const Scope& scope() const { return scope_; }
  ProfileNode& root() { return root_; }
  const ProfileNode& root() const { return root_; }

  void startChunk(uint64_t chunk) { now_ = {chunk, 0}; }
  void startRecord() { ++record_; }

  // Adds a value and all within it, and returns the offset after it. `depth` is that of `node`.
  // `index` speeds up the skipping of large containers, and may be null.
  uint64_t add(ProfileNode& node, FieldReader& reader, Place place, unsigned depth = 0,
               const NodeTable* index = nullptr);

  // These are for a caller who tells values apart itself.
  ProfileNode& column(std::string_view name) { return *memberOf(root_, name, true, SIZE_MAX); }
  // These functions return null if the scope has no room for the node. `depth` is the result's
  // depth.
  ProfileNode* member(ProfileNode& node, std::string_view key, bool isNamed, unsigned depth) {
    return memberOf(node, key, isNamed, depth == 1 ? scope_.columns : scope_.members);
  }
  ProfileNode* elementsOf(ProfileNode& node) {
    if (!node.elements) node.elements = newNode();
    return node.elements.get();
  }
  ProfileNode::Tally& tally(ProfileNode& node, Sort sort, ValueType type = ValueType::Tag,
                            std::optional<uint64_t> tag = {});
  void offerExample(ProfileNode::Tally& tally, Resolver& resolver, Place place) const;

  void merge(const Profile& other) { merge(root_, other.root_, 0); }
  // Makes them all steps of one chunk, in the same order.
  void rankSightings();
  // Appends the profile in the form that lib/query/profile.ts reads.
  void append(Buffer& out) const;

 private:
  bool addEntries(ProfileNode& node, FieldReader& reader, Children& entries, Kind kind,
                  unsigned depth, const NodeTable* index);
  ProfileNode* memberOf(ProfileNode& node, std::string_view key, bool isNamed, size_t most);
  std::unique_ptr<ProfileNode> newNode();
  void merge(ProfileNode& node, const ProfileNode& other, unsigned depth);

  Scope scope_;
  ProfileNode root_;
  size_t paths_ = 0;
  uint64_t record_ = 0;
  Sighting now_;
};

}  // namespace cborseek
