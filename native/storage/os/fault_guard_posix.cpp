#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <mutex>

#include "base/error.hpp"
#include "storage/os/bus_error.hpp"
#include "storage/os/fault_guard.hpp"

namespace cborseek {
namespace {

// Static and lock-free, since the handler may run at any moment. Linux allows about as many
// mappings.
std::array<FaultGuard::Slot, size_t{1} << 16> slots;
struct sigaction earlierAction;
size_t pageSize;

bool absorb(const uint8_t* address) {
  for (FaultGuard::Slot& slot : slots) {
    uint8_t* begin = slot.begin.load();
    const size_t size = slot.size.load();
    const size_t within = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(begin);
    if (begin == nullptr || within >= size || slot.begin.load() != begin) continue;

    // Linux reports an I/O error by the same signal.
    const size_t page = within - within % pageSize;
    struct stat status{};
    const bool inFile =
        fstat(slot.descriptor.load(), &status) == 0 && page < static_cast<size_t>(status.st_size);
    Fault none = Fault::None;
    slot.fault.compare_exchange_strong(none, inFile ? Fault::Unreadable : Fault::Truncated);
    // The mapping is of no more use, so one call spares each later page a signal.
    return mmap(begin + page, size - page, PROT_READ | PROT_WRITE,
                MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
  }
  return false;
}

void onBusError(int /*signal*/, siginfo_t* info, void* context) {
  const int savedErrno = errno;
  const bool absorbed = isFault(*info) && absorb(static_cast<uint8_t*>(info->si_addr));
  errno = savedErrno;
  if (!absorbed) passBusError(earlierAction, info, context);
}

void install() {
  pageSize = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  interceptBusErrors(onBusError, earlierAction);
}

}  // namespace

void FaultGuard::arm(std::span<uint8_t> region, int descriptor) {
  static std::once_flag installed;
  std::call_once(installed, install);

  for (Slot& slot : slots) {
    if (slot.taken.load(std::memory_order_relaxed) || slot.taken.exchange(true)) continue;
    slot.fault.store(Fault::None);
    slot.descriptor.store(descriptor);
    slot.size.store(region.size());
    slot.begin.store(region.data());
    slot_ = &slot;
    return;
  }
  throw Error(code::kLimit,
              "more than " + std::to_string(slots.size()) + " files are mapped at once");
}

void FaultGuard::disarm() {
  slot_->begin.store(nullptr);
  slot_->taken.store(false);
  slot_ = nullptr;
}

}  // namespace cborseek
