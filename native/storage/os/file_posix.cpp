#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <system_error>

#include "storage/os/mapping.hpp"

namespace cborseek {
namespace {

// macOS refuses a count above INT_MAX.
constexpr size_t kMostAtOnce = size_t{1} << 30;
constexpr int kReadFlags = O_RDONLY | O_CLOEXEC | O_NONBLOCK;

[[noreturn]] void failCall(const char* call) {
  throw std::system_error(errno, std::system_category(), call);
}

}  // namespace

File::File(Handle borrowed) : handle_(fcntl(borrowed, F_DUPFD_CLOEXEC, 0)) {
  if (handle_ < 0) failCall("dup");
}

File::~File() { close(handle_); }

std::shared_ptr<const File> File::open(const std::filesystem::path& path) {
  const int descriptor = ::open(path.c_str(), kReadFlags);
  if (descriptor < 0 && errno != ENOENT) failCall("open");
  return descriptor < 0 ? nullptr : std::make_shared<const File>(Adopt(), descriptor);
}

std::shared_ptr<const File> File::openCompanion(const std::filesystem::path& path) const {
  const int descriptor = ::open(path.c_str(), kReadFlags | O_NOFOLLOW);
  if (descriptor < 0 && (errno == EMFILE || errno == ENFILE)) failCall("open");
  if (descriptor < 0) return nullptr;
  auto companion = std::make_shared<const File>(Adopt(), descriptor);
  struct stat ours{};
  struct stat theirs{};
  // In a shared folder, anyone could put a file of that name beside ours.
  const bool trusted = fstat(handle_, &ours) == 0 && fstat(descriptor, &theirs) == 0 &&
                       S_ISREG(theirs.st_mode) &&
                       (theirs.st_uid == ours.st_uid || theirs.st_uid == geteuid());
  return trusted ? companion : nullptr;
}

std::shared_ptr<const File> File::createScratch(const std::filesystem::path& neighbour) {
  std::string name = neighbour.parent_path() / ".cborseek-XXXXXX";
  const int descriptor = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor < 0) failCall("mkostemp");
  unlink(name.c_str());
  return std::make_shared<const File>(Adopt(), descriptor);
}

uint64_t File::size() const {
  struct stat status{};
  if (fstat(handle_, &status) != 0) failCall("fstat");
  return static_cast<uint64_t>(status.st_size);
}

uint64_t File::number() const {
  struct stat status{};
  if (fstat(handle_, &status) != 0) failCall("fstat");
  return status.st_ino;
}

bool File::unlinked() const {
  struct stat status{};
  return fstat(handle_, &status) == 0 && status.st_nlink == 0;
}

size_t File::read(uint64_t offset, std::span<uint8_t> into, size_t needed) const {
  size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = pread(handle_, &into[done], std::min(into.size() - done, kMostAtOnce),
                                static_cast<off_t>(offset + done));
    if (count == 0 || (count < 0 && done >= needed)) break;
    if (count < 0 && errno != EINTR) failCall("read");
    if (count > 0) done += static_cast<size_t>(count);
  }
  return done;
}

void File::write(uint64_t offset, ByteView bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = pwrite(handle_, &bytes[done], std::min(bytes.size() - done, kMostAtOnce),
                                 static_cast<off_t>(offset + done));
    if (count < 0 && errno != EINTR) failCall("write");
    if (count > 0) done += static_cast<size_t>(count);
  }
}

Mapping::Mapping(const File& file, Span span, Mode mode)
    : slack_(span.begin % static_cast<uint64_t>(sysconf(_SC_PAGESIZE))) {
  const bool writable = mode == Mode::Private;
  const size_t size = slack_ + span.size();
  void* address = mmap(nullptr, size, writable ? PROT_READ | PROT_WRITE : PROT_READ,
                       writable ? MAP_PRIVATE | MAP_NORESERVE : MAP_SHARED, file.handle(),
                       static_cast<off_t>(span.begin - slack_));
  if (address == MAP_FAILED) failCall("mmap");
  region_ = {static_cast<uint8_t*>(address), size};
  try {
    guard_.arm(region_, writable ? -1 : file.handle());
  } catch (...) {
    munmap(address, size);
    throw;
  }
}

Mapping::~Mapping() {
  guard_.disarm();
  munmap(region_.data(), region_.size());
}

void Mapping::advise(Access access) const {
  madvise(region_.data(), region_.size(), access == Access::Random ? MADV_RANDOM : MADV_NORMAL);
}

}  // namespace cborseek
