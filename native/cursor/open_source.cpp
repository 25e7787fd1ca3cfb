#include "cursor/open_source.hpp"

#include "io/mapped_source.hpp"

namespace cborseek {

std::shared_ptr<const Source> openSource(std::shared_ptr<const File> file) {
  return std::make_shared<MappedSource>(std::move(file));
}

}  // namespace cborseek
