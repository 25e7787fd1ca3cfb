#include "binding/system.hpp"

namespace cborseek::binding {

File::Handle handleOf(int descriptor) { return descriptor; }

std::string systemCode(int error) { return std::to_string(error); }

}  // namespace cborseek::binding
