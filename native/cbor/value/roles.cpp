#include "cbor/value/roles.hpp"

#include "cbor/resolve/children.hpp"

namespace cborseek {
namespace {

constexpr RoleHint kVague{Trust::Vague};
constexpr RoleHint on(Scale scale) { return {Trust::Usual, scale}; }

// Stored summaries of `$time` and `$level` depend on these lists, so a change to either needs a new
// version of the summaries. Each list ends with the name that a selected row has.
constexpr auto kTimeNames = std::to_array<RoleName>({
    {"ts"},                    // zap
    {"time"},                  // pino, bunyan, slog, logrus, zerolog, Google Cloud
    {"timestamp"},             // winston, Serilog, logback, OpenTelemetry, GELF, Google Cloud
    {"@timestamp"},            // ECS, and the Logstash layouts of log4j and logback
    {"@t"},                    // Serilog's compact format
    {"timeMillis"},            // log4j
    {"instant"},               // log4j
    {"timeUnixNano"},          // OpenTelemetry
    {"time_unix_nano"},        // OpenTelemetry
    {"observedTimeUnixNano"},  // OpenTelemetry
    {"__REALTIME_TIMESTAMP"},  // journald
    {"asctime"},               // Python
    {"datetime"},              // Monolog
    {"time_iso8601"},          // nginx
    {"time_local"},            // nginx
    {"t", kVague},             // MongoDB
    {"T", kVague},             // zap in development
    {"created", kVague},       // Python
    {"$time"},
});

constexpr auto kLevelNames = std::to_array<RoleName>({
    {"level"},
    {"severity", on(Scale::Google)},
    {"log.level"},                                  // ECS
    {"levelname"},                                  // Python
    {"levelno", on(Scale::Python)},                 // Python
    {"level_name"},                                 // Monolog
    {"severityText"},                               // OpenTelemetry
    {"severity_text"},                              // OpenTelemetry
    {"severityNumber", on(Scale::OpenTelemetry)},   // OpenTelemetry
    {"severity_number", on(Scale::OpenTelemetry)},  // OpenTelemetry
    {"@l"},                                         // Serilog's compact format
    {"PRIORITY", {Trust::Vague, Scale::Syslog}},    // journald
    {"s", {Trust::Vague, Scale::MongoDb}},          // MongoDB
    {"L", {Trust::Vague, Scale::Syslog}},           // zap in development
    {"@t", {Trust::Vague, Scale::ImpliedInfo}},     // Serilog's compact format
    {"$level"},
});

constexpr std::string_view kGelfMessage = "short_message";

constexpr auto kMessageNames = std::to_array<RoleName>({
    {"msg"},
    {"message"},
    {kGelfMessage},
    {"@m"},                   // Serilog's compact format
    {"@mt"},                  // Serilog's compact format
    {"RenderedMessage"},      // Serilog
    {"MessageTemplate"},      // Serilog
    {"textPayload"},          // Google Cloud
    {"jsonPayload.message"},  // Google Cloud
    {"body"},                 // OpenTelemetry
    {"body.stringValue"},     // OpenTelemetry
    {"M", kVague},            // zap in development
    {"text"},                 // A line that an import has kept as text
    {"$message"},
});

// A bit for the length of each key that can start a name, which rules out most keys at once.
constexpr uint64_t lengthsOf(std::span<const RoleName> names) {
  uint64_t lengths = 0;
  for (const RoleName& name : names) {
    lengths |= uint64_t{1} << name.path.size();
    lengths |= uint64_t{1} << std::min(name.path.find('.'), name.path.size());
  }
  return lengths;
}
constexpr std::array kKeyLengths{lengthsOf(kTimeNames), lengthsOf(kLevelNames),
                                 lengthsOf(kMessageNames)};

// Of the spellings of one name, the table's own wins, and text wins over a keyword.
size_t orderOf(size_t name, bool isOwnCase, Key key) {
  return 4 * (name + 1) + (isOwnCase ? 0 : 2) + (key.type() == Key::Type::Keyword ? 1 : 0);
}

std::optional<Instant> sureInstantOf(const Scalar& value, Trust trust, const TimeRules& times) {
  if (trust == Trust::Named) return times.instantOf(value);
  if (value.type == Scalar::Type::Number)
    return TimeRules::likelyUnitOf(value.toDouble()) ? times.instantOf(value) : std::nullopt;
  if (value.type != Scalar::Type::Text) return times.instantOf(value);
  if (const std::optional<TimeText> text = TimeText::read(asText(value.bytes)))
    return text->anchor != TimeText::Anchor::Zoneless ? std::optional(text->instant) : std::nullopt;
  const std::optional<Scalar> quoted = numberSpelledBy(asText(value.bytes));
  return quoted && TimeRules::likelyUnitOf(quoted->toDouble()) ? times.instantOf(value)
                                                               : std::nullopt;
}

}  // namespace

std::span<const RoleName> namesOf(Role role) {
  if (role == Role::Time) return kTimeNames;
  return role == Role::Level ? std::span<const RoleName>(kLevelNames) : kMessageNames;
}

const RoleName* roleNameOf(Role role, std::string_view path) {
  for (const RoleName& name : namesOf(role)) {
    if (name.isSpelled(path) && name.hint.scale != Scale::ImpliedInfo) return &name;
  }
  return nullptr;
}

std::string_view pathOf(Role role) { return namesOf(role).back().path; }

std::optional<RolePath> RolePath::parse(std::string_view path) {
  const size_t colon = std::min(path.find(':'), path.size());
  for (const Role role : {Role::Time, Role::Level, Role::Message}) {
    if (path.substr(0, colon) == pathOf(role))
      return RolePath{role, path.substr(std::min(colon + 1, path.size()))};
  }
  return {};
}

std::optional<Role> roleOfName(std::string_view path, const ValueRules& rules) {
  if (const std::optional<RolePath> special = RolePath::parse(path)) return special->role;
  for (const Role role : {Role::Time, Role::Level, Role::Message}) {
    if (!path.empty() && path == rules.fieldOf(role)) return role;
  }
  for (const Role role : {Role::Time, Role::Level, Role::Message}) {
    if (roleNameOf(role, path) != nullptr) return role;
  }
  return {};
}

bool changesScale(std::string_view key) { return key == kGelfMessage; }

RoleHint hintOfNamed(Role role, std::string_view path) {
  const RoleName* name = roleNameOf(role, path);
  return {Trust::Named, name != nullptr ? name->hint.scale : Scale::Pino};
}

std::optional<Scalar> sureMeaningOf(Role role, const Scalar& value, RoleHint hint,
                                    const TimeRules& times) {
  if (role == Role::Time) {
    const std::optional<Instant> time = sureInstantOf(value, hint.trust, times);
    return time ? std::optional(Scalar::time(*time)) : std::nullopt;
  }
  if (role == Role::Level) {
    const std::optional<Level> level = levelOf(value, hint.scale);
    return level ? std::optional(Scalar::text(asBytes(nameOf(*level)))) : std::nullopt;
  }
  return value.type == Scalar::Type::Text ? std::optional(value) : std::nullopt;
}

void RoleFinder::list(Role role, Resolver& resolver, const Value* map,
                      std::optional<Candidate> named, bool takesUsualNames,
                      std::vector<uint64_t>& entered) {
  candidates_.clear();
  if (named) candidates_.push_back(*named);
  if (map == nullptr || (!takesUsualNames && role != Role::Level)) return;
  const std::span<const RoleName> names = namesOf(role);
  const uint64_t lengths = takesUsualNames ? kKeyLengths.at(static_cast<size_t>(role)) : 0;
  bool isGelf = false;
  for (Children entries(resolver, *map); entries.next(); entries.skipValue()) {
    const Key key = entries.key();
    if (!key.isNamed()) continue;
    const std::string_view given = key.name();
    isGelf = isGelf || changesScale(given);
    if ((lengths >> std::min<size_t>(given.size(), 63) & 1) == 0) continue;
    for (size_t number = 0; number < names.size(); ++number) {
      const RoleName& name = names[number];
      if (name.path.size() < given.size() || !name.isSpelled(given, 0, given.size())) continue;
      const size_t order = orderOf(number, name.path.starts_with(given), key);
      if (name.path.size() == given.size()) {
        candidates_.push_back({entries.value(), name.hint, order});
      } else if (name.path[given.size()] == '.') {
        entered.push_back(entries.value().offset);
        // This ends the key's life, and no later name starts with the same key.
        listWithin(resolver, entries.value(), name, order + 1);
        break;
      }
    }
  }
  for (Candidate& candidate : candidates_) {
    if (isGelf && candidate.hint.scale == Scale::Pino) candidate.hint.scale = Scale::Gelf;
  }
  std::ranges::sort(candidates_, {}, [](const Candidate& candidate) {
    return std::pair(candidate.order, candidate.place.offset);
  });
}

void RoleFinder::listWithin(Resolver& resolver, Place place, const RoleName& name, size_t order) {
  const Value map = resolver.resolve(place);
  if (map.kind != Kind::Map) return;
  for (Children entries(resolver, map); entries.next(); entries.skipValue()) {
    const Key key = entries.key();
    if (key.isNamed() && name.isSpelled(key.name(), name.path.find('.') + 1))
      candidates_.push_back({entries.value(), name.hint, order});
  }
}

const RoleFinder::Candidate* RoleFinder::choose(Role role, Resolver& resolver,
                                                const TimeRules& times, Scalar& meaning) const {
  const Candidate* possible = nullptr;
  for (const Candidate& candidate : candidates_) {
    const Scalar value = readScalar(resolver, resolver.resolve(candidate.place));
    if (const std::optional<Scalar> sure = sureMeaningOf(role, value, candidate.hint, times)) {
      meaning = *sure;
      return &candidate;
    }
    // A time with no zone, or a small number, which may be a duration.
    if (role != Role::Time || possible != nullptr) continue;
    const std::optional<Instant> time = candidate.hint.trust == Trust::Vague
                                            ? times.spelledInstantOf(value)
                                            : times.instantOf(value);
    if (!time) continue;
    meaning = Scalar::time(*time);
    possible = &candidate;
  }
  return possible;
}

}  // namespace cborseek
