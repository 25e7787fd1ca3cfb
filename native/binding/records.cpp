// The calls that find records by position: a log's items, or the elements of the array at the place
// in the registers.
#include "binding/handle.hpp"

namespace cborseek::binding {
namespace {

// Places are filled in, and not returned: a copy would wait for the stores that made it.
CBORSEEK_INLINE bool findRecord(const Reading& reading, uint64_t position, Place& record) {
  Navigator& navigator = reading.navigator;
  if (!reading.atLog()) {
    const std::optional<Place> element =
        navigator.element(navigator.open(reading.place()), position);
    record = element.value_or(Place());
    return element.has_value();
  }
  const std::optional<uint64_t> item = navigator.item(position);
  if (!item) return false;
  navigator.enter(*item);
  record = {*item};
  return true;
}

// An ordinary path costs one call and no allocation.
FieldLookup& lookupOf(const Reading& reading) {
  constexpr size_t kLongestCharacter = 4;
  std::array<char, 128> text;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  size_t length = 0;
  const napi_status status = napi_get_value_string_utf8(reading.call.env(), reading.call[1],
                                                        text.data(), text.size(), &length);
  if (status == napi_ok && length + kLongestCharacter < text.size())
    return reading.handle.lookups[{text.data(), length}];
  return reading.handle.lookups[reading.call.text(1)];
}

Napi::Value deliver(const Reading& reading, bool found, const Place& place) {
  reading.setPlace(found ? std::optional(place) : std::nullopt);
  return found ? reading.decode(place) : Napi::Value();
}

Napi::Value locate(const Reading& reading) {
  Place record;
  const bool found = findRecord(reading, reading.call.get(Register::A), record);
  reading.setPlace(found ? std::optional(record) : std::nullopt);
  return {};
}

Napi::Value readAt(const Reading& reading) {
  Place record;
  return deliver(reading, findRecord(reading, reading.call.get(Register::A), record), record);
}

Napi::Value readField(const Reading& reading) {
  FieldLookup& lookup = lookupOf(reading);
  Place place;
  const bool found = findRecord(reading, reading.call.get(Register::A), place);
  reading.call.set(Register::A, found ? 1 : 0);
  return deliver(reading, found && lookup.enter(reading.navigator, place), place);
}

Napi::Value readBatch(const Reading& reading) {
  constexpr size_t kExpectedAtOnce = 16;
  const Call& call = reading.call;
  Navigator& navigator = reading.navigator;
  std::vector<uint64_t> positions;
  const std::span<const double> listed = call.connection().positions;
  positions.reserve(listed.size());
  for (const double position :
       listed.first(std::min<uint64_t>(call.get(Register::A), listed.size())))
    positions.push_back(static_cast<uint64_t>(static_cast<int64_t>(position)));
  const bool inOrder = positions.size() > 1 && positions[1] == positions[0] + 1;
  const bool scattered = positions.size() > 1 && !inOrder && positions[0] != positions[1] + 1;
  FieldLookup* lookup = call[1].IsUndefined() ? nullptr : &lookupOf(reading);

  TapeWriter& writer = call.connection().tapeWriter;
  writer.startList(navigator.resolver(), reading.handle.decoding);
  constexpr uint64_t kPrefetched = 2048;
  uint64_t lastSize = 0;
  for (size_t k = 0; k < positions.size() && !writer.isBatchFull(); ++k) {
    if (scattered && k % kExpectedAtOnce == 0 && reading.atLog())
      navigator.expect(
          std::span(positions).subspan(k, std::min(kExpectedAtOnce, positions.size() - k)));
    Place place;
    if (positions[k] > INT64_MAX || !findRecord(reading, positions[k], place)) break;
    const ByteView ahead =
        inOrder ? navigator.resolver().reader().scanFrom(place.offset) : ByteView();
    // The processor's own prefetching stops at the end of each page.
    prefetchWithin(ahead, {kPrefetched, kPrefetched + std::min<uint64_t>(lastSize, kPrefetched)});
    if (lookup != nullptr && !lookup->enter(navigator, place)) {
      writer.addUndefined();
      continue;
    }
    const Span value{place.offset, writer.add(navigator.resolver(), place)};
    navigator.passed(value);
    lastSize = value.size();
  }
  writer.endList();
  return deliverTape(call, navigator.resolver().reader());
}

const Feature kFeature([](Exports& exports) {
  exports.define<retriedOnHandle<locate>>("locate");
  exports.define<retriedOnHandle<readAt>>("readAt");
  exports.define<retriedOnHandle<readField>>("readField");
  exports.define<retriedOnHandle<readBatch>>("readBatch");
});

}  // namespace
}  // namespace cborseek::binding
