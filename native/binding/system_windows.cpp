#include <uv.h>

#include <array>

#include "binding/system.hpp"

namespace cborseek::binding {

File::Handle handleOf(int descriptor) { return uv_get_osfhandle(descriptor); }

std::string systemCode(int error) {
  std::array<char, 64> name{};
  return uv_err_name_r(uv_translate_sys_error(error), name.data(), name.size());
}

}  // namespace cborseek::binding
