#pragma once

#include <vector>

#include "base/progress.hpp"
#include "storage/file_source.hpp"
#include "storage/os/file.hpp"

namespace cborseek {

// The CBOR bytes of a file, as long as it is now. Of a zstd file they are its content. With its
// absolute `path`, an append that is not committed is left out.
std::shared_ptr<const Source> openSource(std::shared_ptr<const File> file,
                                         const std::string& path = {},
                                         FileSource::Mode mode = FileSource::Mode::Mapped);
std::shared_ptr<const Source> openSource(Buffer bytes);
// Goes by the file's end alone. Null unless that shows a frame, and compression that seeks if any.
std::shared_ptr<const Source> openSealed(std::shared_ptr<const Source> stored, uint64_t begin);

// What can be had of a file whose compression may be damaged.
struct Salvage {
  std::shared_ptr<const Source> source;
  // Reading in these spans of the source throws `ERR_BAD_COMPRESSION`. In order, and not adjacent.
  std::vector<Span> lost;
  // A damaged seek table, or a file that ends inside a frame.
  std::optional<Error> fault;
};

// Decompresses every frame. A plain file is not read, and has no losses of this kind.
Salvage salvageSource(const std::shared_ptr<const Source>& stored, Progress& progress);

}  // namespace cborseek
