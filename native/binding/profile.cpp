// The profile of values that the facade has found by itself.
#include "binding/handle.hpp"
#include "outputs/outputs.hpp"

namespace cborseek::binding {
namespace {

Napi::Value createProfile(Call& call) {
  BytesResolver scope(call.bytes(0));
  return wrap(call.env(), std::make_unique<Profile>(scopeOf(Spec(*scope))));
}

Napi::Value addToProfile(const Reading& reading) {
  auto& profile = reading.call.object<Profile>(1);
  Navigator& navigator = reading.navigator;
  const Place record = reading.place();
  const FieldSet none;
  FieldReader reader(none, navigator.structuralTags());
  reader.look(navigator.resolver(), record);
  profile.startRecord();
  profile.add(profile.root(), reader, record, 0, &navigator.snapshot()->nodes());
  return {};
}

Napi::Value readProfile(Call& call) {
  Buffer out;
  call.object<Profile>(0).append(out);
  return toArrayBuffer(call.env(), out.view());
}

const Feature kFeature([](Exports& exports) {
  exports.define<createProfile>("createProfile");
  exports.define<onHandle<addToProfile>>("addToProfile");
  exports.define<readProfile>("readProfile");
});

}  // namespace
}  // namespace cborseek::binding
