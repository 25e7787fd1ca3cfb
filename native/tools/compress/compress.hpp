#pragma once

#include "base/progress.hpp"
#include "storage/os/file.hpp"
#include "storage/source.hpp"

namespace cborseek {

struct CompressOptions {
  int level = 3;
  // The most content in a frame. With 0 it goes by how well the data compresses.
  uint64_t frameSize = 0;
  uint64_t threads = 1;
  // The input's path, used to find its checkpoint.
  std::string path{};
};

// Writes the bytes of a log or a document to an empty file, in zstd's seekable format, with
// fewer pieces in a log's stripes. The output
// does not depend on the number of threads, each of which holds a few MiB.
void compress(std::shared_ptr<const Source> content, const File& output,
              const CompressOptions& options, Progress& progress);

// Writes the content of a compressed source to an empty file, with the pieces that compression has
// left out. A frame goes with its checksums.
void decompress(std::shared_ptr<const Source> content, const File& output,
                const std::string& outputPath, uint64_t threads, Progress& progress);

}  // namespace cborseek
