#include "storage/os/lock.hpp"

#include <filesystem>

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
  ~HeldLock() {
    std::error_code ignored;
    if (file_ && !unfinished_.empty()) std::filesystem::remove(unfinished_, ignored);
    release();
  }

  // Names a file to delete if the lock is never released. Empty for none.
  void guard(const std::string& path) { unfinished_ = std::u8string(path.begin(), path.end()); }

  // Closing is not enough: any other descriptor or mapping made from this file would keep the lock.
  void release() noexcept {
    if (file_) unlock(*file_);
    file_.reset();
  }

 private:
  std::shared_ptr<const File> file_;
  std::filesystem::path unfinished_;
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

Napi::Value removeIfAbandoned(Call& call) {
  call.object<HeldLock>(0).guard(call.text(1));
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<lockFile>("lockFile");
  exports.define<unlockFile>("unlockFile");
  exports.define<removeIfAbandoned>("removeIfAbandoned");
});

}  // namespace
}  // namespace cborseek::binding
