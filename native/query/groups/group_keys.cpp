#include "query/groups/group_keys.hpp"

#include "query/groups/message_pattern.hpp"

namespace cborseek {
namespace {

std::optional<GroupKeys::Bounds> boundsAmong(const Cell* cells, const Selection& rows) {
  constexpr auto bitOf = [](Cell::Type type) { return 1U << static_cast<unsigned>(type); };
  std::pair<int64_t, uint32_t> least{INT64_MAX, UINT32_MAX};
  std::pair<int64_t, uint32_t> most{INT64_MIN, 0};
  unsigned types = 0;
  for (const Row row : rows) {
    const Cell cell = cells[row];
    if (cell.type == Cell::Type::Missing) continue;
    types |= bitOf(cell.type);
    least = {std::min(least.first, cell.integer()), std::min(least.second, cell.size)};
    most = {std::max(most.first, cell.integer()), std::max(most.second, cell.size)};
  }
  const Cell::Type type = types == bitOf(Cell::Type::Time) ? Cell::Type::Time : Cell::Type::Integer;
  if (types != bitOf(type)) return {};
  return {{{type, least.second, static_cast<uint64_t>(least.first)},
           {type, most.second, static_cast<uint64_t>(most.first)}}};
}

}  // namespace

void GroupKeys::start(Vectors& matches) {
  for (size_t part = 0; part < shared_.size(); ++part) {
    if (!aggregation_.keys[part].bucket) continue;
    bounds_[part] = boundsAmong(matches[aggregation_.keys[part].field], matches.rows());
    findSharedBucket(part);
  }
}

std::span<const HashedKey> GroupKeys::of(Vectors& matches, std::span<const Row> rows) {
  const std::span<const Aggregation::GroupKey> parts = aggregation_.keys;
  store_.clear();
  Buffer& out = store_.open();
  for (const Row row : rows) {
    for (size_t part = 0; part < parts.size(); ++part) {
      const Cell cell = matches[parts[part].field][row];
      if (cell.type == Cell::Type::Other) appendFound(out, part, matches.open(row));
      else if (cell.type == Cell::Type::Missing) appendValue(out, part, {});
      else if (parts[part].isPattern && cell.type == Cell::Type::Text)
        appendMessagePattern(out, cell.text());
      else if (!parts[part].bucket) appendNormal(out, cell);
      else if (!shared_[part].empty()) appendWithSlack(out, shared_[part].view());
      else appendBucket(out, part, cell);
    }
    store_.endKey();
  }
  store_.hashAll(hashed_);
  return hashed_;
}

std::span<const HashedKey> GroupKeys::ofValues(std::span<const std::optional<Scalar>> values) {
  store_.clear();
  for (size_t part = 0; part < values.size(); ++part)
    appendValue(store_.open(), part, values[part]);
  store_.endKey();
  store_.hashAll(hashed_);
  return hashed_;
}

// Neighbours in a log are close in time, so most batches need two roundings and not one a row.
void GroupKeys::findSharedBucket(size_t part) {
  const std::optional<Bucket>& bucket = aggregation_.keys[part].bucket;
  const std::optional<Bounds>& bounds = bounds_[part];
  shared_[part].clear();
  if (!bucket || !bounds) return;
  const Scalar first = bounds->least.withScalar(std::identity());
  if (bucket->spans(first, bounds->most.withScalar(std::identity())))
    appendValue(shared_[part], part, first);
  shared_[part].room(HashedKey::kSlack);
}

void GroupKeys::appendBucket(Buffer& out, size_t part, Cell cell) {
  const Bucket& bucket = *aggregation_.keys[part].bucket;
  const std::optional<Instant> time = cell.type == Cell::Type::Time ? cell.time()
                                      : cell.type == Cell::Type::Text
                                          ? TimeText::readRfc3339(asText(cell.text()))
                                          : std::nullopt;
  if (!time) return cell.withScalar([&](const Scalar& value) { appendValue(out, part, value); });
  auto& [start, bytes] = latest_[part];
  if (const Instant floor = bucket.floor(*time); bytes.empty() || floor != start) {
    start = floor;
    bytes.clear();
    appendInstant(bytes, floor);
    bytes.room(HashedKey::kSlack);
  }
  appendWithSlack(out, bytes.view());
}

void GroupKeys::appendValue(Buffer& out, size_t part, std::optional<Scalar> value) const {
  if (const std::optional<Bucket>& bucket = aggregation_.keys[part].bucket; value && bucket)
    value = bucket->floor(*value);
  if (value && value->type == Scalar::Type::Text && aggregation_.keys[part].isPattern)
    appendMessagePattern(out, value->bytes);
  else if (value || aggregation_.missingAsNull) appendScalar(out, value.value_or(Scalar()));
  else out.push(kMissingKey);
}

void GroupKeys::appendFound(Buffer& out, size_t part, FieldReader& reader) const {
  const Aggregation::GroupKey& key = aggregation_.keys[part];
  const Found found = reader.find(key.field);
  if (found.places.empty() || (found.spread && key.bucket)) return appendValue(out, part, {});
  if (found.meaning != nullptr) return appendValue(out, part, *found.meaning);
  if (key.bucket || (!found.spread && reader.open(found.places[0]).kind == Kind::Text))
    return appendValue(out, part, readScalar(reader.resolver(), reader.open(found.places[0])));
  if (found.spread) appendHead(out, Kind::Array, found.places.size());
  for (const Place place : found.places) reader.appendNormal(place, out);
}

}  // namespace cborseek
