#include "binding/handle.hpp"
#include "read/overview.hpp"

namespace cborseek::binding {
namespace {

Napi::Value summaries(const Reading& reading) {
  return toArrayBuffer(reading.call.env(), overviewOf(*reading.navigator.snapshot()).view());
}

const Feature kFeature([](Exports& exports) { exports.define<onHandle<summaries>>("summaries"); });

}  // namespace
}  // namespace cborseek::binding
