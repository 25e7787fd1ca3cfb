#include "storage/os/acl.hpp"

#include "binding/call.hpp"

namespace cborseek::binding {
namespace {

Napi::Value readAclOf(Call& call) {
  const std::optional<Buffer> acl = readAcl(*call.file(0));
  return acl ? toArrayBuffer(call.env(), acl->view()) : Napi::Value();
}

Napi::Value writeAclOf(Call& call) {
  writeAcl(*call.file(0), call[1].IsUndefined() ? std::nullopt : std::optional(call.bytes(1)));
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<readAclOf>("readAcl");
  exports.define<writeAclOf>("writeAcl");
});

}  // namespace
}  // namespace cborseek::binding
