// Recognizing a zstd file, and finding its frames.
#pragma once

#include "storage/source.hpp"
#include "storage/zstd/seek_table.hpp"

namespace cborseek::zstd {

// Whether these bytes are zstd. No well-formed CBOR starts as a data frame does.
bool isCompressed(const Source& file);

// Throws `ERR_UNSUPPORTED` for zstd, which cannot be `changed`, as in "appended to".
void refuseCompressed(const Source& file, std::string_view changed);

struct Frames {
  SeekTable table;
  // Whether the table is the file's own.
  bool stored = false;
  // Whether the file ends inside its last frame, whose content is then only the readable part.
  bool cut = false;
};

// Reads the file's seek table if it has one, and otherwise calls `walkFrames`.
Frames findFrames(const Source& file);

// Whether `found` had to be walked although the file ends with a table of just those frames. The
// table of a joined file lists fewer.
bool hasFailedTable(const Source& file, const Frames& found);

// Follows the frames' headers, and decompresses those that state no size. Bytes that are no frame
// are listed as one that fails to decompress, so that readers meet the loss in its place.
Frames walkFrames(const Source& file);

}  // namespace cborseek::zstd
