#include "query/sinks/census_sink.hpp"

#include <cmath>
#include <set>

#include "cbor/resolve/transcoder.hpp"
#include "cbor/value/equal_keys.hpp"
#include "cbor/value/path.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kLongestExample = uint64_t{64} << 10;
// Comparing all the keys of a record costs several times the rest.
constexpr uint64_t kRecordsComparedWhole = 2000;

bool hasKey(const Path& path, std::string_view key) {
  for (size_t first = 0; first < path.size(); ++first) {
    const auto isKey = [&](std::string_view name, size_t /*next*/) { return name == key; };
    if (path.tryKeys(first, isKey, [](int64_t /*number*/, size_t /*next*/) { return false; }))
      return true;
  }
  return false;
}

}  // namespace

class CensusSink::CensusIntake final : public Intake {
 public:
  explicit CensusIntake(CensusSink& sink) : sink_(sink) {}

  bool take(Matches& matches) override {
    matches.forEach([&](uint64_t /*position*/, Place record) {
      sink_.add(matches.fields(), record);
      return true;
    });
    return true;
  }

 private:
  CensusSink& sink_;
};

std::unique_ptr<Sink::Intake> CensusSink::intake() { return std::make_unique<CensusIntake>(*this); }

void CensusSink::add(FieldReader& fields, Place record) {
  Resolver& resolver = fields.resolver();
  for (size_t field = 0; field < fields_.size(); ++field) {
    note(field, Sort::Record, resolver, record);
    const Found found = fields.find(field);
    if (found.places.empty()) note(field, Sort::Missing, resolver, record);
    fields.forEachPlace(found, [&](Place place) {
      note(field, sortOf(resolver, fields.open(place)), resolver, place);
    });
  }
  if (++records_ <= kRecordsComparedWhole) noteRepeats(resolver, record);
}

void CensusSink::noteRepeats(Resolver& resolver, Place record) {
  std::set<std::string> names;
  findEqualKeys(resolver, record, [&](Key key, uint64_t /*offset*/) {
    if (key.isNamed()) names.emplace(key.name());
  });
  for (size_t field = 0; field < fields_.size() && !names.empty(); ++field) {
    const Path path(fields_.path(field));
    const auto name =
        std::ranges::find_if(names, [&](const std::string& key) { return hasKey(path, key); });
    if (name == names.end()) continue;
    Tally& tally = tallies_[{field, Sort::Repeated}];
    if (tally.count++ == 0) appendText(tally.example, *name);
  }
}

CensusSink::Sort CensusSink::sortOf(Resolver& resolver, const Value& value) const {
  const Scalar scalar = readScalar(resolver, value);
  switch (scalar.type) {
    case Scalar::Type::Null: return Sort::Null;
    case Scalar::Type::Text: return sortOfText(scalar);
    case Scalar::Type::Bytes: return scalar.derived ? Sort::Uuid : Sort::Bytes;
    case Scalar::Type::Boolean: return Sort::Boolean;
    case Scalar::Type::Instant: return value.kind == Kind::Map ? Sort::TimeMap : Sort::Time;
    case Scalar::Type::Other:
      return value.kind == Kind::Map     ? Sort::Map
             : value.kind == Kind::Array ? Sort::Array
                                         : Sort::Tag;
    case Scalar::Type::Number: break;
  }
  const double number = scalar.toDouble();
  if (const std::optional<TimeUnit> unit = TimeRules::likelyUnitOf(number);
      unit && unit != times_.unitOf(number))
    return Sort::OtherUnit;
  // A float that is no multiple of a small power of two was rounded to fit.
  constexpr double kFinestStep = 1024;
  const bool rounded = value.kind == Kind::Float && value.size < kMaxHeadSize &&
                       std::isfinite(number) &&
                       number * kFinestStep != std::floor(number * kFinestStep);
  return rounded ? Sort::NarrowFloat : Sort::Number;
}

CensusSink::Sort CensusSink::sortOfText(const Scalar& text) const {
  constexpr size_t kLongestNumber = 40;
  if (times_.spelledInstantOf(text)) return Sort::TimeText;
  if (TimeText::read(asText(text.bytes))) return Sort::Zoneless;
  if (text.bytes.size() > kLongestNumber || !Decimal::parse(asText(text.bytes))) return Sort::Text;
  return times_.instantOf(text) ? Sort::QuotedTime : Sort::QuotedNumber;
}

void CensusSink::note(size_t field, Sort sort, Resolver& resolver, Place example) {
  Tally& tally = tallies_[{field, sort}];
  if (tally.count++ != 0) return;
  const bool isShort =
      sort != Sort::Record && skip(resolver.reader(), example) - example.offset <= kLongestExample;
  if (isShort) transcode(resolver, example, tally.example);
}

Rows CensusSink::finish() {
  Rows rows;
  for (const auto& [key, tally] : tallies_) {
    appendHead(rows.bytes, Kind::Array, 4);
    appendText(rows.bytes, fields_.path(key.first));
    appendHead(rows.bytes, Kind::Unsigned, static_cast<uint64_t>(key.second));
    appendHead(rows.bytes, Kind::Unsigned, tally.count);
    appendBytes(rows.bytes, tally.example.view());
    rows.endRow(rows.size());
  }
  return rows;
}

}  // namespace cborseek
