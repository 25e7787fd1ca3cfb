#include "storage/os/lock.hpp"

#include "binding/call.hpp"

namespace cborseek::binding {
namespace {

// A terminated worker runs no JavaScript and may leave its descriptors open, but its objects are
// destroyed. So the lock is an object's, and goes with it.
class HeldLock {
 public:
  explicit HeldLock(std::shared_ptr<const File> file) : file_(std::move(file)) {}
  HeldLock(const HeldLock&) = delete;
  HeldLock& operator=(const HeldLock&) = delete;
  ~HeldLock() { release(); }

  // Closing is not enough: any other descriptor or mapping made from this file would keep the lock.
  void release() noexcept {
    if (file_) unlock(*file_);
    file_.reset();
  }

 private:
  std::shared_ptr<const File> file_;
};

Napi::Value lockFile(Call& call) {
  call.blame(call.text(1));
  std::shared_ptr<const File> file = call.file(0);
  if (!tryLock(*file)) return {};
  return wrap(call.env(), std::make_unique<HeldLock>(std::move(file)));
}

Napi::Value unlockFile(Call& call) {
  call.object<HeldLock>(0).release();
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<lockFile>("lockFile");
  exports.define<unlockFile>("unlockFile");
});

}  // namespace
}  // namespace cborseek::binding
