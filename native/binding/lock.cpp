#include "io/lock.hpp"

#include "binding/call.hpp"

namespace cborseek::binding {
namespace {

Napi::Value lockFile(Call& call) { return Napi::Boolean::New(call.env(), tryLock(*call.file(0))); }

Napi::Value unlockFile(Call& call) {
  unlock(*call.file(0));
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<lockFile>("lockFile");
  exports.define<unlockFile>("unlockFile");
});

}  // namespace
}  // namespace cborseek::binding
