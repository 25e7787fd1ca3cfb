// Preloaded into a test's child process, to answer as unusual systems do. SHIM names the way.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
enum { PAGE = 4096, BAD_PAGE = 20 * PAGE };

static int is(const char* way) { return strcmp(getenv("SHIM"), way) == 0; }

static int isLog(int descriptor) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".cbor") != NULL;
}

void* mmap64(void* at, size_t size, int protection, int flags, int descriptor, off64_t offset) {
  if (descriptor >= 0 && is("direct_io") && isLog(descriptor)) return errno = ENODEV, MAP_FAILED;
  char* region = NEXT(mmap64)(at, size, protection, flags, descriptor, offset);
  // A page that lies past the end of its file raises SIGBUS, as one that cannot be read does.
  if (descriptor >= 0 && is("bad sector") && isLog(descriptor) && size > BAD_PAGE)
    NEXT(mmap64)(region + BAD_PAGE, PAGE, protection, flags | MAP_FIXED, descriptor, 1L << 40);
  return region;
}

ssize_t pread64(int descriptor, void* into, size_t size, off64_t offset) {
  if (is("bad sector") && offset < BAD_PAGE + PAGE && offset + size > BAD_PAGE && isLog(descriptor)) {
    if (offset >= BAD_PAGE) return errno = EIO, -1;
    size = BAD_PAGE - offset;
  }
  return NEXT(pread64)(descriptor, into, size, offset);
}

int flock(int descriptor, int operation) {
  if (is("no locks")) return errno = ENOLCK, -1;
  if (is("smb")) abort();
  return NEXT(flock)(descriptor, operation);
}

int fstatfs64(int descriptor, struct statfs64* system) {
  const int result = NEXT(fstatfs64)(descriptor, system);
  if (is("smb")) system->f_type = 0xfe534d42;
  return result;
}

ssize_t pwrite64(int descriptor, const void* bytes, size_t size, off64_t offset) {
  if (is("full disk") && isLog(descriptor)) return errno = ENOSPC, -1;
  return NEXT(pwrite64)(descriptor, bytes, size, offset);
}

int rename(const char* from, const char* to) {
  if (is("bind mount")) return errno = EBUSY, -1;
  return NEXT(rename)(from, to);
}
