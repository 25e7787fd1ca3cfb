#pragma once

#include <vector>

#include "base/progress.hpp"
#include "storage/file_source.hpp"
#include "storage/os/file.hpp"

namespace cborseek {

// Opens a file's CBOR bytes at its current size, decompressing a zstd file. If the absolute `path`
// is given, an uncommitted append is left out.
std::shared_ptr<const Source> openSource(std::shared_ptr<const File> file,
                                         const std::string& path = {},
                                         FileSource::Mode mode = FileSource::Mode::Mapped);
std::shared_ptr<const Source> openSource(Buffer bytes);
// Opens a sealed file by reading only its end. Returns null if no frame is found there, or if the
// file is compressed and not seekable.
std::shared_ptr<const Source> openSealed(std::shared_ptr<const Source> stored, uint64_t begin);

// The readable content of a file whose compression may be damaged.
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
