#include "binding/index.hpp"
#include "cbor/resolve/record_packer.hpp"

namespace cborseek::binding {
namespace {

Napi::Value packItems(Call& call) {
  IndexBuilder& builder = builderOf(call, 0);
  return toArrayBuffer(call.env(), packRecords(call.bytes(1), builder.dictionary()).view());
}

const Feature kFeature([](Exports& exports) { exports.define<packItems>("packRecords"); });

}  // namespace
}  // namespace cborseek::binding
