#include "query/watch.hpp"

#include "cbor/value/equal_keys.hpp"
#include "cbor/value/path.hpp"

namespace cborseek {
namespace {

bool hasKey(const Path& path, std::string_view key) {
  for (size_t first = 0; first < path.size(); ++first) {
    const auto isKey = [&](std::string_view name, size_t /*next*/) { return name == key; };
    if (path.tryKeys(first, isKey, [](int64_t /*number*/, size_t /*next*/) { return false; }))
      return true;
  }
  return false;
}

// `place` has the stored value, whether or not the role was `found` in it.
Sort sortInRole(Role role, FieldReader& reader, Place place, Found found, const TimeRules& times) {
  const bool isFound = !found.places.empty();
  const Sort stored = sortInQuery(reader.resolver(), reader.open(place), times, true);
  if (role != Role::Time) return isFound ? Sort::Text : Sort::Unreadable;
  if (stored == Sort::OtherUnit) return stored;
  if (!isFound)
    return stored == Sort::Zoneless || stored == Sort::QuotedNumber ? stored : Sort::Unreadable;
  const bool isGuessed =
      stored == Sort::Number && !times.unit() && TimeRules::isEarly(found.meaning->instant);
  return isGuessed ? Sort::EarlyNumber : Sort::Time;
}

// A bad value is for the query to report, if it needs that value.
template <class Look>
void unlessBad(Look look) {
  try {
    look();
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
  }
}

}  // namespace

void Watch::startChunk(uint64_t chunk) {
  tested_.startChunk(chunk);
  read_.startChunk(chunk);
}

void Watch::note(Profile& profile, Vectors& vectors, const std::set<std::string>& seen) {
  bool hasNew = false;
  for (size_t field = 0; field < vectors.fields().size(); ++field) {
    if (seen.contains(vectors.fields().path(field))) continue;
    noteField(profile, vectors, field);
    hasNew = true;
  }
  if (!hasNew) return;
  for (const Row row : vectors.rows()) {
    if (rules_->keyChecks.load(std::memory_order_relaxed) <= 0) break;
    unlessBad([&] { noteEqualKeys(profile, vectors, row); });
  }
}

void Watch::noteField(Profile& profile, Vectors& vectors, size_t field) const {
  const std::string& path = vectors.fields().path(field);
  ProfileNode& node = profile.column(path);
  const TimeRules& times = vectors.fields().rules().times;
  const bool readsText = rules_->spelled.contains(path);
  const std::optional<Role> role = vectors.fields().roleOf(field);
  const auto noteRole = [&](FieldReader& reader, Found found, Row row, auto note) {
    const std::optional<Place> place =
        found.places.empty() ? reader.findUnreadable(field) : found.places[0];
    if (place) return note(sortInRole(*role, reader, *place, found, times), *place);
    Batch& batch = vectors.batch();
    const Sort sort = batch.isEmptyMap(row) ? Sort::EmptyMap : Sort::Missing;
    note(sort, batch.enter(row));
  };
  const auto noteValues = [&](Row row, auto note) {
    FieldReader& reader = vectors.open(row);
    const Found found = reader.find(field);
    if (role) return noteRole(reader, found, row, note);
    if (found.places.empty()) note(Sort::Missing, vectors.batch().enter(row));
    reader.forEachPlace(found, [&](Place place) {
      note(sortInQuery(reader.resolver(), reader.open(place), times, readsText), place);
    });
  };

  std::array<uint64_t, kSorts> counts{};
  const auto offer = [&](Sort sort, Place place) {
    profile.offerExample(profile.tally(node, sort), vectors.batch().resolver(), place);
  };
  for (const Row row : vectors.rows()) {
    const Cell cell = vectors[field][row];
    const bool needsStored = cell.type == Cell::Type::Time
                                 ? times.unit() || TimeRules::isEarly(cell.time())
                                 : role && cell.type == Cell::Type::Missing;
    if (cell.type == Cell::Type::Other || needsStored) {
      unlessBad([&] {
        noteValues(row, [&](Sort sort, Place place) {
          if (counts.at(static_cast<size_t>(sort))++ == 0) offer(sort, place);
        });
      });
      continue;
    }
    const Sort sort =
        cell.type == Cell::Type::Missing ? Sort::Missing
        : role                           ? (cell.type == Cell::Type::Time ? Sort::Time : Sort::Text)
                                         : cell.withScalar([&](const Scalar& value) {
                   return sortInQuery(value, cell.type == Cell::Type::Float ? cell.size : 0, times,
                                                                readsText);
                 });
    if (counts.at(static_cast<size_t>(sort))++ == 0 && profile.tally(node, sort).example.empty())
      unlessBad([&] { noteValues(row, offer); });
  }

  node.records += vectors.rows().size();
  for (size_t sort = 0; sort < kSorts; ++sort) {
    if (counts[sort] != 0) profile.tally(node, static_cast<Sort>(sort)).count += counts[sort];
  }
}

void Watch::noteEqualKeys(Profile& profile, Vectors& vectors, Row row) {
  Batch& batch = vectors.batch();
  const Layouts::Fit* fit = batch[row].fit;
  const bool showsAllKeys = fit != nullptr && !fit->mayHideMaps;
  rules_->keyChecks.fetch_sub(1, std::memory_order_relaxed);
  if (showsAllKeys && hasNoEqualKeys_.find(batch.layouts(), *fit, batch[row].offset) != nullptr)
    return;

  std::set<std::string> names;
  Resolver& resolver = batch.resolver();
  resolver.takeReliance();
  findEqualKeys(resolver, batch.enter(row), [&](Key key, uint64_t /*offset*/) {
    if (key.isNamed()) names.emplace(key.name());
  });
  if (showsAllKeys && names.empty())
    hasNoEqualKeys_.note(batch.layouts(), *fit, resolver.takeReliance(), true);
  for (size_t field = 0; field < vectors.fields().size() && !names.empty(); ++field) {
    const std::string& text = vectors.fields().path(field);
    const Path path(text);
    const auto name =
        std::ranges::find_if(names, [&](const std::string& key) { return hasKey(path, key); });
    if (name == names.end()) continue;
    ProfileNode::Tally& tally = profile.tally(profile.column(text), Sort::Repeated);
    if (tally.count++ == 0) appendText(tally.example, *name);
  }
}

void Watch::merge(const Watch& other) {
  counts.byLayout += other.counts.byLayout;
  counts.byLanes += other.counts.byLanes;
  counts.bySkipping += other.counts.bySkipping;
  counts.bySearch += other.counts.bySearch;
  counts.bySummaries += other.counts.bySummaries;
  counts.byColumns += other.counts.byColumns;
  counts.hasMatch |= other.counts.hasMatch;
  counts.hasRepeats |= other.counts.hasRepeats;
  tested_.merge(other.tested_);
  read_.merge(other.read_);
}

void Watch::report(Report& report) const {
  report.add("byLayout", counts.byLayout);
  report.add("byLanes", counts.byLanes);
  report.add("bySkipping", counts.bySkipping);
  report.add("bySearch", counts.bySearch);
  report.add("bySummaries", counts.bySummaries);
  report.add("byColumns", counts.byColumns);
  report.addFlag("hasMatch", counts.hasMatch);
  report.addFlag("hasRepeats", counts.hasRepeats);
  if (rules_ == nullptr) return;
  tested_.append(report.add("tested"));
  read_.append(report.add("read"));
}

}  // namespace cborseek
