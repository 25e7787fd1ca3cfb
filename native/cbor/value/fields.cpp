#include "cbor/value/fields.hpp"

#include "cbor/resolve/transcoder.hpp"
#include "cbor/value/path.hpp"

namespace cborseek {

size_t WantedKeys::lookUp(std::string_view spelling, bool named) const {
  const auto known = slots_[named].find(spelling);
  return known != slots_[named].end() ? known->second : kNone;
}

size_t WantedKeys::add(std::string_view spelling, bool named) {
  if (const size_t known = lookUp(spelling, named); known != kNone) return known;
  slots_[named].emplace(spelling, keys_.size());
  keys_.push_back({std::string(spelling), named});
  lengths_ |= uint64_t{1} << (spelling.size() % 64);
  return keys_.size() - 1;
}

size_t FieldSet::add(std::string_view text) {
  if (const auto known = numbers_.find(text); known != numbers_.end()) {
    ++fields_[known->second].textUses;
    return known->second;
  }
  Field field{std::string(text)};
  if (const std::optional<RolePath> special = RolePath::parse(text)) {
    field.role = special->role;
    field.takesUsualNames = special->only.empty();
    field.named = field.takesUsualNames ? rules_->fieldOf(special->role) : special->only;
  }
  addSteps(field, field.role ? field.named : text);
  numbers_.emplace(text, fields_.size());
  fields_.push_back(std::move(field));
  return fields_.size() - 1;
}

void FieldSet::addSteps(Field& field, std::string_view text) {
  const Path path(text);
  if (path.size() > kMaxSegments) {
    throw Error(code::kLimit,
                "a field's path has more than " + std::to_string(kMaxSegments) + " segments");
  }
  field.steps.resize(path.size());
  for (size_t first = 0; first < path.size(); ++first) {
    Step& step = field.steps[first];
    const auto offer = [&](std::string_view spelling, bool named, size_t next) {
      step.choices.push_back({step.keys.add(spelling, named), next});
      if (first == 0) field.rootChoices.push_back({rootKeys_.add(spelling, named), next});
      return false;
    };
    path.tryKeys(
        first, [&](std::string_view name, size_t next) { return offer(name, true, next); },
        [&](int64_t number, size_t next) {
          step.position = number;
          Buffer key;
          appendScalar(key, Scalar::signedInteger(number));
          return offer(asText(key.view()), false, next);
        });
  }
  if (!field.rootChoices.empty() && field.rootChoices[0].next == path.size())
    field.wholeSlot = field.rootChoices[0].slot;
}

FieldReader::FieldReader(const FieldSet& fields, std::span<const uint64_t> structuralTags)
    : fields_(fields), structuralTags_(structuralTags), hits_(fields.rootKeys_.size()) {}

// Returns true as soon as no later key could matter, with `entries` at the last wanted value.
CBORSEEK_INLINE bool FieldReader::noteKeys(Children& entries, const WantedKeys& keys, Hit* hits) {
  for (size_t open = keys.size(); entries.next(); pass(entries)) {
    const Key key = entries.key();
    const size_t slot = keys.slotOf(key);
    if (slot == WantedKeys::kNone) continue;
    const KeyMatch match = key.type() == Key::Type::Keyword ? KeyMatch::Keyword : KeyMatch::Exact;
    if (match <= hits[slot].match) continue;
    hits[slot] = {entries.value(), match};
    if (match == KeyMatch::Exact && --open == 0) return true;
  }
  return false;
}

CBORSEEK_INLINE FieldReader::Rest FieldReader::noteRoot(Resolver& resolver, Place record) {
  resolver_ = &resolver;
  record_ = record;
  rootIsMap_ = false;
  answers_ = nullptr;
  const Rest whole{record.offset, 1};
  const size_t wanted = fields_.rootKeys_.size();
  if (wanted == 0) return whole;

  const Value map = resolver.resolve(record);
  if (map.kind != Kind::Map) [[unlikely]]
    return whole;
  rootIsMap_ = true;
  for (size_t slot = 0; slot < wanted; ++slot) hits_[slot].match = KeyMatch::None;

  Children entries(resolver, map);
  if (!noteKeys(entries, fields_.rootKeys_, hits_.data())) return {entries.offset(), 0};
  // A count that no data could hold is left to the skipper, which says what is wrong.
  if (map.indefinite || map.argument > resolver.reader().end()) [[unlikely]]
    return whole;
  const uint64_t later = map.argument - entries.position() - 1;
  return {entries.offset(), 1 + (map.keys == nullptr ? 2 * later : later)};
}

uint64_t FieldReader::read(Resolver& resolver, Place record) {
  const Rest rest = noteRoot(resolver, record);
  if (record.cellTag != 0) [[unlikely]]
    return skip(resolver.reader(), record);
  return rest.items == 0 ? rest.offset : skip(resolver.reader(), rest.offset, rest.items);
}

void FieldReader::look(Resolver& resolver, Place record) { noteRoot(resolver, record); }

const FieldReader::Study& FieldReader::conduct(const Layouts& layouts) {
  const auto isOpaque = [&](uint64_t offset) {
    return layouts.isOpaque(*fit_, offset - record_.offset);
  };
  Study study;
  study.answers.assign(fields_.size(), {Answer::Kind::Varies, {}});
  resolver_->takeReliance();
  try {
    look(*resolver_, record_);
    for (size_t number = 0; number < fields_.size(); ++number) {
      const Answer answer = studyField(fields_.fields_[number]);
      if (std::ranges::none_of(entered_, isOpaque)) study.answers[number] = answer;
    }
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a `find` that needs it meets it again.
  }
  study.isSettled = std::ranges::count(study.answers, Answer::Kind::Varies, &Answer::kind) == 0;
  const Span valid = resolver_->takeReliance();
  // The search has spent some of the record's budget.
  resolver_->enter(resolver_->item());
  return studies_.note(layouts, *fit_, valid, std::move(study));
}

FieldReader::Answer FieldReader::studyField(const FieldSet::Field& field) {
  const auto spotOf = [&](Place place) { return fit_->spotOf(place.offset - record_.offset); };
  if (field.role) {
    listCandidates(field);
    if (roles_.candidates().empty()) return {Answer::Kind::Missing, {}};
    const RoleFinder::Candidate& first = roles_.candidates().front();
    return {Answer::Kind::Candidate, spotOf(first.place), first.hint};
  }
  const Found found = search(field);
  if (found.places.empty()) return {Answer::Kind::Missing, {}};
  return {Answer::Kind::Found, spotOf(found.places[0])};
}

void FieldReader::listCandidates(const FieldSet::Field& field) {
  const Role role = field.role.value_or(Role::Time);
  entered_.clear();
  std::optional<RoleFinder::Candidate> named;
  if (const Found found = field.named.empty() ? Found() : search(field);
      !found.places.empty() && !found.spread)
    named = {found.places[0], hintOfNamed(role, field.named)};
  entered_.push_back(record_.offset);
  const Value record = open(record_);
  roles_.list(role, *resolver_, record.kind == Kind::Map ? &record : nullptr, named,
              field.takesUsualNames, entered_);
}

Found FieldReader::searchRole(const FieldSet::Field& field) {
  listCandidates(field);
  const RoleFinder::Candidate* chosen =
      roles_.choose(field.role.value_or(Role::Time), *resolver_, fields_.rules().times, meaning_);
  if (chosen == nullptr) return {};
  found_ = chosen->place;
  return foundInRole(field);
}

bool FieldReader::takeCandidate(size_t number, Answer answer) {
  found_ = {record_.offset + fit_->offsetOf(answer.spot)};
  const std::optional<Scalar> meaning = sureMeaningOf(
      fields_.roleOf(number).value_or(Role::Time),
      readScalar(*resolver_, resolver_->resolve(found_)), answer.hint, fields_.rules().times);
  meaning_ = meaning.value_or(Scalar());
  return meaning.has_value();
}

std::optional<Place> FieldReader::findUnreadable(size_t number) {
  if (answers_ != nullptr && answers_[number].kind == Answer::Kind::Missing) return {};
  look(*resolver_, record_);
  listCandidates(fields_.fields_[number]);
  for (const RoleFinder::Candidate& candidate : roles_.candidates()) {
    if (candidate.hint.trust != Trust::Vague) return candidate.place;
  }
  return {};
}

Found FieldReader::search(const FieldSet::Field& field) {
  places_.clear();
  entered_.clear();
  gaps_.clear();
  spread_ = false;
  if (rootIsMap_ && !field.steps.empty()) choose(field, field.rootChoices, 0);
  else descend(field, 0, record_);
  return {places_, spread_ || !gaps_.empty(), nullptr, gaps_};
}

// Takes the first choice under which the rest of the path finds something.
bool FieldReader::choose(const FieldSet::Field& field, std::span<const FieldSet::Choice> choices,
                         size_t hits) {
  const size_t gaps = gaps_.size();
  return std::ranges::any_of(choices, [&](const FieldSet::Choice& choice) {
    const Hit& hit = hits_[hits + choice.slot];
    if (hit.match == KeyMatch::None) return false;
    gaps_.resize(gaps);
    return descend(field, choice.next, hit.place);
  });
}

bool FieldReader::descend(const FieldSet::Field& field, size_t segment, Place from) {
  if (segment == field.steps.size()) {
    places_.push_back(from);
    return true;
  }
  entered_.push_back(from.offset);
  const Value container = open(from);
  if (container.kind == Kind::Map) return descendMap(field, segment, container);
  if (container.kind != Kind::Array) return false;

  if (const std::optional<int64_t> position = field.steps[segment].position) {
    // A set has no positions, as for a cursor.
    if (!resolver_->open(resolver_->resolve(from), structuralTags_).isContainer()) return false;
    const std::optional<Place> place = element(container, *position);
    return place && descend(field, segment + 1, *place);
  }
  bool found = false;
  for (Children elements(*resolver_, container); elements.next(); pass(elements)) {
    const Value map = open(elements.value());
    if (map.kind != Kind::Map) continue;
    const size_t gaps = gaps_.size();
    if (descendMap(field, segment, map)) found = spread_ = true;
    else if (fields_.notesGaps && gaps_.size() == gaps) gaps_.push_back(places_.size());
  }
  return found;
}

bool FieldReader::descendMap(const FieldSet::Field& field, size_t segment, const Value& map) {
  const FieldSet::Step& step = field.steps[segment];
  const size_t outer = hits_.size();
  for (size_t slot = 0; slot < step.keys.size(); ++slot) hits_.emplace_back();
  Children entries(*resolver_, map);
  noteKeys(entries, step.keys, &hits_[outer]);
  const bool found = choose(field, step.choices, outer);
  hits_.resize(outer);
  return found;
}

std::optional<Place> FieldReader::element(const Value& array, int64_t position) {
  const uint64_t wanted =
      static_cast<uint64_t>(position) + (position < 0 ? countChildren(*resolver_, array) : 0);
  if (!array.indefinite && wanted >= array.argument) return {};
  for (Children elements(*resolver_, array); elements.next(); pass(elements)) {
    if (elements.position() == wanted) return elements.value();
  }
  return {};
}

void FieldReader::appendNormal(Place place, Buffer& out) {
  const Value value = open(place);
  if (!value.isContainer()) {
    const Scalar scalar = readScalar(*resolver_, value);
    if (scalar.type == Scalar::Type::Other || value.isTag(tag::kUuid))
      transcode(*resolver_, place, out);
    else appendScalar(out, scalar);
    return;
  }
  const Resolver::Level level(*resolver_, value.head);
  appendHead(out, value.kind, countChildren(*resolver_, value));
  for (Children entries(*resolver_, value); entries.next(); pass(entries)) {
    if (value.kind == Kind::Map) {
      const Key key = entries.key();
      if (key.isNamed()) appendText(out, key.name());
      else out.append(key.encoded());
    }
    appendNormal(entries.value(), out);
  }
}

Value FieldReader::openTag(const Value& tag) {
  if (tag.argument == kUint8ArrayTag) return tag;
  const Value value = resolver_->open(tag, structuralTags_);
  if (!value.isTag(tag::kSet)) return value;
  const Value members = resolver_->resolve({value.body});
  return members.kind == Kind::Array ? members : value;
}

}  // namespace cborseek
