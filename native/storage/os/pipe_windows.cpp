#include "storage/os/pipe.hpp"

namespace cborseek {

// Win32 tells the writing end of a pipe only by failing a write.
bool hasLostReader(const File& /*output*/) { return false; }

}  // namespace cborseek
