// The calls that tell whether a file is still the same log.
#include "read/identity.hpp"

#include "binding/handle.hpp"
#include "read/revisions.hpp"

namespace cborseek::binding {
namespace {

KnownFile& knownFile(const Call& call) { return *call.object<std::shared_ptr<KnownFile>>(1); }

Napi::Value createKnownFile(Call& call) {
  return wrap(call.env(),
              std::make_unique<std::shared_ptr<KnownFile>>(std::make_shared<KnownFile>()));
}

Napi::Value noteFile(const Reading& reading) {
  knownFile(reading.call).note(*reading.navigator.snapshot());
  return {};
}

Napi::Value requireKnownFile(const Reading& reading) {
  knownFile(reading.call).require(*reading.navigator.snapshot());
  return {};
}

Napi::Value hashPrefix(const Reading& reading) {
  const Snapshot& log = *reading.navigator.snapshot();
  const uint64_t end = reading.call.integer(1);
  if (end < log.data().begin || end > log.data().end) return {};
  return Napi::BigInt::New(reading.call.env(), hashOfPrefix(log, end));
}

Napi::Value findRevision(const Reading& reading) {
  const Napi::Env env = reading.call.env();
  const std::vector<EarlierSize> revisions = revisionsOf(*reading.navigator.snapshot());
  reading.call.set(Register::A, revisions.size());
  const uint64_t number = reading.call.integer(1);
  if (number >= revisions.size()) return {};
  Napi::Object size = Napi::Object::New(env);
  size.Set("records", toNumber(env, revisions[number].records));
  size.Set("end", toNumber(env, revisions[number].end));
  const auto since = std::span(revisions).subspan(number);
  size.Set("isUpdated", std::ranges::any_of(since, &EarlierSize::isUpdate));
  return size;
}

Napi::Value hasErasedRecord(const Reading& reading) {
  Navigator& navigator = reading.navigator;
  for (uint64_t position = 0; position < reading.call.integer(1); ++position) {
    const std::optional<uint64_t> offset = navigator.item(position);
    if (!offset) break;
    navigator.resolver().enter(*offset);
    const Value record = navigator.resolver().resolve(Place{*offset});
    if (record.isDefinite(Kind::Map) && record.argument == 0)
      return Napi::Boolean::New(reading.call.env(), true);
  }
  return Napi::Boolean::New(reading.call.env(), false);
}

const Feature kFeature([](Exports& exports) {
  exports.define<createKnownFile>("createKnownFile");
  exports.define<onHandle<noteFile>>("noteFile");
  exports.define<onHandle<requireKnownFile>>("requireKnownFile");
  exports.define<onHandle<hashPrefix>>("hashPrefix");
  exports.define<onHandle<findRevision>>("revision");
  exports.define<onHandle<hasErasedRecord>>("hasErasedRecord");
});

}  // namespace
}  // namespace cborseek::binding
