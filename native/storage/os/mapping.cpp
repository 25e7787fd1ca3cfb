#include "storage/os/mapping.hpp"

#include <system_error>

namespace cborseek {

std::unique_ptr<Mapping> Mapping::of(const File& file, Span span, Mode mode) {
  try {
    return std::make_unique<Mapping>(file, span, mode);
  } catch (const std::system_error& error) {
    // As FUSE says under `direct_io`.
    if (error.code() == std::errc::no_such_device) return nullptr;
    throw;
  }
}

}  // namespace cborseek
