// Converts between Node's descriptor and error numbers and the system's. Only Windows needs libuv
// for the conversion; Deno and Bun have no libuv.
#pragma once

#include <string>

#include "storage/os/file.hpp"

namespace cborseek::binding {

File::Handle handleOf(int descriptor);

// The name of a system error, or else its `errno` in digits, which the facade names.
std::string systemCode(int error);

}  // namespace cborseek::binding
