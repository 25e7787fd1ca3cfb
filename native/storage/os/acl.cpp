#include "storage/os/acl.hpp"

#ifdef __linux__
#include <sys/xattr.h>

#include <cerrno>
#include <system_error>
#include <vector>
#endif

namespace cborseek {

#ifdef __linux__

namespace {

constexpr const char* kAclAttribute = "system.posix_acl_access";
// The kernel's `XATTR_SIZE_MAX`.
constexpr size_t kLargestAttribute = size_t{64} << 10;

bool meansNoAcl(int error) { return error == ENODATA || error == ENOTSUP; }

}  // namespace

std::optional<Buffer> readAcl(const File& file) {
  std::vector<uint8_t> acl(kLargestAttribute);
  const ssize_t size = fgetxattr(file.handle(), kAclAttribute, acl.data(), acl.size());
  if (size >= 0) return Buffer(ByteView(acl).first(static_cast<size_t>(size)));
  if (meansNoAcl(errno)) return {};
  throw std::system_error(errno, std::system_category(), "fgetxattr");
}

void writeAcl(const File& file, std::optional<ByteView> acl) {
  if (!acl) {
    if (fremovexattr(file.handle(), kAclAttribute) != 0 && !meansNoAcl(errno))
      throw std::system_error(errno, std::system_category(), "fremovexattr");
  } else if (fsetxattr(file.handle(), kAclAttribute, acl->data(), acl->size(), 0) != 0) {
    throw std::system_error(errno, std::system_category(), "fsetxattr");
  }
}

#else

std::optional<Buffer> readAcl(const File& /*file*/) { return {}; }
void writeAcl(const File& /*file*/, std::optional<ByteView> /*acl*/) {}

#endif

}  // namespace cborseek
