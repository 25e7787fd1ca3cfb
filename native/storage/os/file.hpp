#pragma once

#include <filesystem>
#include <memory>

#include "base/bytes.hpp"

namespace cborseek {

enum class Access : uint8_t { Sequential, Random };

// An open file of our own, duplicated from one that Node opened, so that paths and their errors
// stay Node's. Failures are `std::system_error`.
class File {
 public:
#ifdef _WIN32
  using Handle = void*;
#else
  using Handle = int;
#endif

  // Says that a handle is taken over, and not duplicated.
  struct Adopt {};

  explicit File(Handle borrowed);
  File(Adopt /*tag*/, Handle own) : handle_(own) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File();

  // Opens a file to read, for a thread that has no Node to ask. Null if it is absent.
  static std::shared_ptr<const File> open(const std::filesystem::path& path);
  // Opens a side file for reading. Null if it is absent or, on POSIX, if its owner is neither this
  // file's owner nor the current user.
  std::shared_ptr<const File> openCompanion(const std::filesystem::path& path) const;

  // Creates a private temporary file in the folder of `neighbour`. Closing the file deletes it.
  static std::shared_ptr<const File> createScratch(const std::filesystem::path& neighbour);

  Handle handle() const { return handle_; }

  // The size now.
  uint64_t size() const;

  // The file's inode number, or the system's equivalent.
  uint64_t number() const;

  // Whether the file has lost its last name, by being deleted or replaced.
  bool unlinked() const;

  // Fills `into` from `offset`, and returns the count, which is short at the end of the file, or at
  // a failure that comes after the first `needed` bytes.
  size_t read(uint64_t offset, std::span<uint8_t> into, size_t needed = SIZE_MAX) const;

  // Writes all of `bytes` at `offset`.
  void write(uint64_t offset, ByteView bytes) const;

 private:
  Handle handle_;
};

}  // namespace cborseek
