// The one table of the names that loggers give to a record's time, level and message.
// docs/reference/loggers.md has the rules.
#pragma once

#include "cbor/value/levels.hpp"
#include "cbor/value/value_rules.hpp"

namespace cborseek {

// How far a field's name says what its value is.
enum class Trust : uint8_t {
  // Other data has this name too, so it counts only in the table's own case.
  Vague,
  Usual,
  // The query has named the field.
  Named,
};

// All that a value needs beside itself to be read in a role.
struct RoleHint {
  Trust trust = Trust::Usual;
  Scale scale = Scale::Pino;

  bool operator==(const RoleHint&) const = default;
};

struct RoleName {
  // A dot is either part of a key, or a step into a map.
  std::string_view path;
  RoleHint hint{};

  bool isSpelled(std::string_view given, size_t from = 0,
                 size_t size = std::string_view::npos) const {
    const std::string_view part = path.substr(from, size);
    return hint.trust == Trust::Vague ? given == part : sameInAnyCase(given, part);
  }
};

// In order of precedence.
std::span<const RoleName> namesOf(Role role);
// Null if the table does not have this path.
const RoleName* roleNameOf(Role role, std::string_view path);
// `$time`, `$level` or `$message`.
std::string_view pathOf(Role role);

// A path that is `$level`, or `$level:severity` for one field alone.
struct RolePath {
  static std::optional<RolePath> parse(std::string_view path);

  Role role;
  std::string_view only;
};

// The role that a field has by its name, or by these rules.
std::optional<Role> roleOfName(std::string_view path, const ValueRules& rules);
// Whether a key gives the numbers of a level beside it another scale.
bool changesScale(std::string_view key);
// Returns the hint for a field that a query has named.
RoleHint hintOfNamed(Role role, std::string_view path);

// What a value means in a role: an instant, the name of a level, or text. It is nothing unless the
// value is surely one.
std::optional<Scalar> sureMeaningOf(Role role, const Scalar& value, RoleHint hint,
                                    const TimeRules& times);

// Finds the field that has a role in one record after another. One per thread.
class RoleFinder {
 public:
  struct Candidate {
    Place place;
    RoleHint hint;
    // Lower numbers take precedence.
    size_t order = 0;
  };

  // Lists the fields that could have the role, without reading their values. `named` is the field
  // that the query names, and `map` is the record, or null if that is no map. It adds the offsets
  // of the values that it looks into to `entered`.
  void list(Role role, Resolver& resolver, const Value* map, std::optional<Candidate> named,
            bool takesUsualNames, std::vector<uint64_t>& entered);
  // In order of precedence.
  std::span<const Candidate> candidates() const { return candidates_; }

  // The first candidate that surely has the role, or else the first that could. Null if none does.
  const Candidate* choose(Role role, Resolver& resolver, const TimeRules& times,
                          Scalar& meaning) const;

 private:
  void listWithin(Resolver& resolver, Place place, const RoleName& name, size_t order);

  std::vector<Candidate> candidates_;
};

}  // namespace cborseek
