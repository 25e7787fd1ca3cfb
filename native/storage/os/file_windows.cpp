#include <windows.h>

#include <system_error>

#include "storage/os/mapping.hpp"

namespace cborseek {
namespace {

constexpr size_t kMostAtOnce = size_t{1} << 30;

[[noreturn]] void failCall(const char* call) {
  throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), call);
}

DWORD high(uint64_t value) { return static_cast<DWORD>(value >> 32); }
DWORD low(uint64_t value) { return static_cast<DWORD>(value); }

HANDLE openToRead(const std::filesystem::path& path) {
  constexpr DWORD kSharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  return CreateFileW(path.c_str(), GENERIC_READ, kSharing, nullptr, OPEN_EXISTING, 0, nullptr);
}

}  // namespace

File::File(Handle borrowed) : handle_(nullptr) {
  HANDLE process = GetCurrentProcess();
  if (!DuplicateHandle(process, borrowed, process, &handle_, 0, FALSE, DUPLICATE_SAME_ACCESS)) {
    failCall("DuplicateHandle");
  }
}

File::~File() { CloseHandle(handle_); }

std::shared_ptr<const File> File::open(const std::filesystem::path& path) {
  HANDLE handle = openToRead(path);
  if (handle != INVALID_HANDLE_VALUE) return std::make_shared<const File>(Adopt(), handle);
  if (GetLastError() != ERROR_FILE_NOT_FOUND && GetLastError() != ERROR_PATH_NOT_FOUND)
    failCall("CreateFile");
  return nullptr;
}

std::shared_ptr<const File> File::openCompanion(const std::filesystem::path& path) const {
  HANDLE handle = openToRead(path);
  return handle == INVALID_HANDLE_VALUE ? nullptr : std::make_shared<const File>(Adopt(), handle);
}

std::shared_ptr<const File> File::createScratch(const std::filesystem::path& neighbour) {
  wchar_t name[MAX_PATH];
  if (GetTempFileNameW(neighbour.parent_path().c_str(), L"cbs", 0, name) == 0)
    failCall("GetTempFileName");
  HANDLE handle = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS,
                              FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, nullptr);
  if (handle == INVALID_HANDLE_VALUE) failCall("CreateFile");
  return std::make_shared<const File>(Adopt(), handle);
}

uint64_t File::size() const {
  LARGE_INTEGER size;
  if (!GetFileSizeEx(handle_, &size)) failCall("GetFileSizeEx");
  return static_cast<uint64_t>(size.QuadPart);
}

uint64_t File::number() const {
  BY_HANDLE_FILE_INFORMATION info{};
  if (!GetFileInformationByHandle(handle_, &info)) failCall("GetFileInformationByHandle");
  return uint64_t{info.nFileIndexHigh} << 32 | info.nFileIndexLow;
}

bool File::unlinked() const {
  FILE_STANDARD_INFO info{};
  return GetFileInformationByHandleEx(handle_, FileStandardInfo, &info, sizeof info) != 0 &&
         (info.DeletePending != 0 || info.NumberOfLinks == 0);
}

size_t File::read(uint64_t offset, std::span<uint8_t> into, size_t /*needed*/) const {
  size_t done = 0;
  while (done < into.size()) {
    OVERLAPPED position{};
    position.Offset = low(offset + done);
    position.OffsetHigh = high(offset + done);
    DWORD count = 0;
    const DWORD wanted = low(std::min(into.size() - done, kMostAtOnce));
    if (!ReadFile(handle_, &into[done], wanted, &count, &position) &&
        GetLastError() != ERROR_HANDLE_EOF) {
      failCall("ReadFile");
    }
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write(uint64_t offset, ByteView bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    OVERLAPPED position{};
    position.Offset = low(offset + done);
    position.OffsetHigh = high(offset + done);
    DWORD count = 0;
    const DWORD wanted = low(std::min(bytes.size() - done, kMostAtOnce));
    if (!WriteFile(handle_, &bytes[done], wanted, &count, &position)) failCall("WriteFile");
    done += count;
  }
}

Mapping::Mapping(const File& file, Span span, Mode mode) {
  SYSTEM_INFO system;
  GetSystemInfo(&system);
  slack_ = span.begin % system.dwAllocationGranularity;
  const bool writable = mode == Mode::Private;

  // The view keeps the section alive, so its handle can go at once.
  const std::unique_ptr<void, decltype(&CloseHandle)> section(
      CreateFileMappingW(file.handle(), nullptr, writable ? PAGE_WRITECOPY : PAGE_READONLY, 0, 0,
                         nullptr),
      CloseHandle);
  if (!section) failCall("CreateFileMapping");

  const uint64_t start = span.begin - slack_;
  const size_t size = slack_ + span.size();
  void* address = MapViewOfFile(section.get(), writable ? FILE_MAP_COPY : FILE_MAP_READ,
                                high(start), low(start), size);
  if (address == nullptr) failCall("MapViewOfFile");
  region_ = {static_cast<uint8_t*>(address), size};
}

Mapping::~Mapping() { UnmapViewOfFile(region_.data()); }

void Mapping::advise(Access /*access*/) const {}

}  // namespace cborseek
