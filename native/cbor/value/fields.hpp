#pragma once

#include <map>
#include <string>

#include "cbor/resolve/children.hpp"
#include "cbor/value/roles.hpp"
#include "cbor/wire/layout_memo.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {

// The keys to look for in one map, each with a slot number.
class WantedKeys {
 public:
  static constexpr size_t kNone = SIZE_MAX;

  // `spelling` is a name, which text and keywords match, or else a whole encoded key.
  size_t add(std::string_view spelling, bool named);
  size_t size() const { return keys_.size(); }

  CBORSEEK_INLINE size_t slotOf(const Key& key) const {
    const std::string_view spelling = key.isNamed() ? key.name() : asText(key.encoded());
    if ((lengths_ >> (spelling.size() % 64) & 1) == 0) return kNone;
    if (keys_.size() > kFewKeys) [[unlikely]]
      return lookUp(spelling, key.isNamed());
    for (size_t slot = 0; slot < keys_.size(); ++slot) {
      if (sameText(keys_[slot].spelling, spelling) && keys_[slot].named == key.isNamed())
        return slot;
    }
    return kNone;
  }

 private:
  struct Wanted {
    std::string spelling;
    bool named;
  };

  static constexpr size_t kFewKeys = 16;

  size_t lookUp(std::string_view spelling, bool named) const;

  std::vector<Wanted> keys_;
  // By spelling: those that are not named, and those that are.
  std::array<std::map<std::string, size_t, std::less<>>, 2> slots_;
  // A bit for each length, modulo 64, which rules out most keys at once.
  uint64_t lengths_ = 0;
};

// The paths that one pass over a record looks for. Once filled, it is shared between threads.
class FieldSet {
 public:
  static constexpr size_t kMaxSegments = 64;

  FieldSet() = default;
  // `rules` must outlive the set.
  explicit FieldSet(const ValueRules& rules) : rules_(&rules) {}

  // Whether a search notes the elements that lack a field; see `Found::gaps`.
  bool notesGaps = false;

  // Returns the field's number, which is the same for the same path. Throws for a bad path.
  size_t add(std::string_view path);
  size_t size() const { return fields_.size(); }
  const std::string& path(size_t field) const { return fields_[field].path; }
  const ValueRules& rules() const { return *rules_; }
  // Returns the field's role, or nothing for an ordinary path.
  std::optional<Role> roleOf(size_t field) const { return fields_[field].role; }
  // Whether the field's values are derived from the stored ones, as instants and level names are.
  bool isDerived(size_t field) const {
    return roleOf(field).value_or(Role::Message) != Role::Message;
  }
  // For a role: the path that is tried first, or an empty one.
  const std::string& namedPath(size_t field) const { return fields_[field].named; }
  bool takesUsualNames(size_t field) const { return fields_[field].takesUsualNames; }

  // Says that one of the callers of `add` reads a spelled time only for its instant.
  void useAsTime(size_t field) { --fields_[field].textUses; }
  bool isOnlyTime(size_t field) const {
    return fields_[field].textUses == 0 || roleOf(field) == Role::Time;
  }

  // A value of a field as it sorts.
  CBORSEEK_INLINE Scalar sortable(size_t field, const Scalar& value) const {
    return rules_->sortable(value, roleOf(field));
  }

 private:
  friend class FieldReader;

  // A key that a map may have, and the segment at which the path then goes on.
  struct Choice {
    size_t slot;
    size_t next;
  };

  // How to go on from one segment. The choices are in order of precedence.
  struct Step {
    WantedKeys keys;
    std::vector<Choice> choices;
    std::optional<int64_t> position;
  };

  struct Field {
    std::string path;
    std::optional<Role> role{};
    // For a role, the steps are those of this path.
    std::string named{};
    bool takesUsualNames = false;
    size_t textUses = 1;
    std::vector<Step> steps{};
    // The first step's choices, but with slots of `rootKeys_`.
    std::vector<Choice> rootChoices{};
    // The slot of the top-level key that is all of the path, if it can be one key.
    size_t wholeSlot = WantedKeys::kNone;
  };

  void addSteps(Field& field, std::string_view text);

  const ValueRules* rules_ = &ValueRules::standard();
  std::vector<Field> fields_;
  std::map<std::string, size_t, std::less<>> numbers_;
  WantedKeys rootKeys_;
};

// What a path leads to in one record.
struct Found {
  // Empty if the field is missing.
  std::span<const Place> places;
  // Whether the path went through the elements of an array. If not, there is at most one place.
  bool spread = false;
  // For `$time` and `$level`: what the value at the place means, which stands for that value.
  const Scalar* meaning = nullptr;
  // If the set `notesGaps`: for each map in those arrays that lacks the field, how many places come
  // before it.
  std::span<const size_t> gaps{};

  bool isAbsent() const { return places.empty() && gaps.empty(); }
};

// Finds the fields of a set in one record after another. One per thread.
//
// A path finds what a cursor's does. Besides, as in MongoDB, a segment that is not a number goes
// through an array into each element that is a map.
class FieldReader {
 public:
  // Where a field is in all records of a layout. It varies if the way there leads through a value
  // that the layout says nothing of.
  struct Answer {
    // A `Candidate` has the field's role if its value surely does. Otherwise it varies.
    enum class Kind : uint8_t { Found, Missing, Candidate, Varies };
    Kind kind;
    Layouts::Spot spot;
    RoleHint hint{};
  };

  // What a search by keys found in one record of a layout.
  struct Study {
    // The answer for each field.
    std::vector<Answer> answers;
    // Whether no answer varies.
    bool isSettled = false;
  };

  // Both arguments must outlive the reader, and the set must not grow.
  explicit FieldReader(const FieldSet& fields, std::span<const uint64_t> structuralTags = {});

  // One pass over the record, which notes the wanted top-level keys and returns the record's end.
  // The resolver has entered the record's item, and is used until the next `read`.
  uint64_t read(Resolver& resolver, Place record);

  // As `read`, for a caller who knows the end. It stops at the last wanted key.
  void look(Resolver& resolver, Place record);

  // As `look`, for a record that fits one of `layouts`, which are always the same. It reads
  // nothing, once it has seen that layout.
  CBORSEEK_INLINE void adopt(Resolver& resolver, uint64_t record, const Layouts& layouts,
                             const Layouts::Fit& fit) {
    resolver_ = &resolver;
    record_ = {record};
    fit_ = &fit;
    const Study* study = studyOf(record, layouts, fit);
    answers_ = (study != nullptr ? *study : conduct(layouts)).answers.data();
  }

  // Null until the reader has adopted a record of this layout.
  CBORSEEK_INLINE const Study* studyOf(uint64_t record, const Layouts& layouts,
                                       const Layouts::Fit& fit) const {
    return studies_.find(layouts, fit, record);
  }

  // Whether `find` costs nothing after `adopt`. It then gives what a cursor's path does.
  bool isSettled(size_t number) const { return answers_[number].kind < Answer::Kind::Candidate; }

  Resolver& resolver() const { return *resolver_; }
  std::span<const uint64_t> structuralTags() const { return structuralTags_; }

  // Whether an array stands for its elements. False while a single element is being tested.
  bool spreadsArrays = true;

  // A top-level field costs nothing more, and a nested one a search of the maps on its way. Valid
  // until the next `find`.
  CBORSEEK_INLINE Found find(size_t number) {
    if (answers_ != nullptr) [[likely]] {
      const Answer answer = answers_[number];
      if (answer.kind == Answer::Kind::Found) [[likely]] {
        found_ = {record_.offset + fit_->offsetOf(answer.spot)};
        return {{&found_, 1}};
      }
      if (answer.kind == Answer::Kind::Missing) return {};
      if (answer.kind == Answer::Kind::Candidate && takeCandidate(number, answer))
        return foundInRole(fields_.fields_[number]);
      look(*resolver_, record_);
    }
    const FieldSet::Field& field = fields_.fields_[number];
    if (field.role) [[unlikely]]
      return searchRole(field);
    if (rootIsMap_ && field.wholeSlot != WantedKeys::kNone) [[likely]] {
      const Hit& whole = hits_[field.wholeSlot];
      if (whole.match != KeyMatch::None) return {{&whole.place, 1}};
    }
    return search(field);
  }

  // For a role that `find` has not found: the value that has its name, and could not be read.
  std::optional<Place> findUnreadable(size_t number);

  // The value at a place as queries see it: as a cursor does, but a set is an array.
  CBORSEEK_INLINE Value open(Place place) {
    Value value = resolver_->resolve(place);
    if (value.kind == Kind::Tag) [[unlikely]]
      value = openTag(value);
    return value;
  }

  // Whether `test(Scalar)` holds for a value that was found. An array stands for its elements, but
  // an array within it does not. It stops at the first that passes.
  template <class Test>
  CBORSEEK_APART bool some(Found found, Test test) {
    if (found.meaning != nullptr) return test(*found.meaning);
    for (const Place& place : found.places) {
      const Value value = open(place);
      if (value.kind != Kind::Array || !spreadsArrays) {
        if (test(readScalar(*resolver_, value))) return true;
        continue;
      }
      for (Children elements(*resolver_, value); elements.next(); pass(elements)) {
        if (test(readScalar(*resolver_, open(elements.value())))) return true;
      }
    }
    return false;
  }

  // Calls `visit(Scalar)` for each value that `some` would test.
  template <class Visit>
  CBORSEEK_INLINE void forEach(Found found, Visit visit) {
    some(found, [&](const Scalar& value) {
      visit(value);
      return false;
    });
  }

  // Calls `visit(Place)` for each value that was found, with an array standing for its elements.
  template <class Visit>
  void forEachPlace(Found found, Visit visit) {
    for (const Place place : found.places) {
      const Value value = open(place);
      if (value.kind != Kind::Array) {
        visit(place);
        continue;
      }
      for (Children elements(*resolver_, value); elements.next(); elements.skipValue())
        visit(elements.value());
    }
  }

  // Whether `test(Scalar)` holds for any value within the one at a place, at any depth. Keys are
  // not values, and within a tag only text is one.
  template <class Test>
  bool someWithin(Place place, const Test& test) {
    return searchWithin(place, test, false) == kFound;
  }

  // Appends a value so that equal values give equal bytes: scalars as `appendScalar` writes them,
  // containers with definite lengths, keywords as text. The order of a map's keys is kept.
  void appendNormal(Place place, Buffer& out);

 private:
  // Items that remain to be skipped.
  struct Rest {
    uint64_t offset;
    uint64_t items;
  };

  struct Hit {
    Place place;
    KeyMatch match = KeyMatch::None;
  };

  static constexpr uint64_t kFound = UINT64_MAX;

  // Returns the offset after the value, unless something passed.
  template <class Test>
  uint64_t searchWithin(Place place, const Test& test, bool onlyText) {
    const Value value = open(place);
    // A date that is stored as text is found by that text.
    if (!value.isContainer() && (!onlyText || value.kind == Kind::Text) &&
        !value.isTag(tag::kDateText) && test(readScalar(*resolver_, value)))
      return kFound;
    if (value.end != 0 && value.head == place.offset) return value.end;

    const Resolver::Level level(*resolver_, value.head);
    if (value.kind == Kind::Tag && searchWithin({value.body}, test, true) == kFound) return kFound;
    if (!value.isContainer()) return skip(resolver_->reader(), place);
    Children entries(*resolver_, value);
    while (entries.next()) {
      if (value.kind == Kind::Map) entries.key();
      const uint64_t end = searchWithin(entries.value(), test, onlyText);
      if (end == kFound) return kFound;
      entries.pass(end);
    }
    return value.head == place.offset ? entries.offset() : skip(resolver_->reader(), place);
  }

  // As `Children::skipValue`, with no call for a scalar.
  CBORSEEK_INLINE void pass(Children& entries) {
    const Place place = entries.value();
    const uint64_t end = place.cellTag == 0 ? skipScalar(resolver_->reader(), place.offset) : 0;
    if (end != 0) entries.pass(end);
    else entries.skipValue();
  }

  const Study& conduct(const Layouts& layouts);
  Rest noteRoot(Resolver& resolver, Place record);
  bool noteKeys(Children& entries, const WantedKeys& keys, Hit* hits);
  Answer studyField(const FieldSet::Field& field);
  Found search(const FieldSet::Field& field);
  void listCandidates(const FieldSet::Field& field);
  Found searchRole(const FieldSet::Field& field);
  bool takeCandidate(size_t number, Answer answer);
  Found foundInRole(const FieldSet::Field& field) const {
    return {{&found_, 1}, false, field.role != Role::Message ? &meaning_ : nullptr};
  }
  bool choose(const FieldSet::Field& field, std::span<const FieldSet::Choice> choices, size_t hits);
  bool descend(const FieldSet::Field& field, size_t segment, Place from);
  bool descendMap(const FieldSet::Field& field, size_t segment, const Value& map);
  std::optional<Place> element(const Value& array, int64_t position);
  Value openTag(const Value& tag);

  const FieldSet& fields_;
  std::span<const uint64_t> structuralTags_;
  Resolver* resolver_ = nullptr;
  Place record_;
  bool rootIsMap_ = false;
  // The slots of the record's keys, then those of each map on the way down.
  std::vector<Hit> hits_;
  std::vector<Place> places_;
  std::vector<size_t> gaps_;
  bool spread_ = false;
  // The offsets of the values that the last search looked into.
  std::vector<uint64_t> entered_;

  const Layouts::Fit* fit_ = nullptr;
  LayoutMemo<Study> studies_;
  // Null once the record's keys have been noted.
  const Answer* answers_ = nullptr;
  Place found_;
  Scalar meaning_;
  RoleFinder roles_;
};

}  // namespace cborseek
