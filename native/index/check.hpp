// Compares an index with the data that it describes. Each call throws `ERR_BAD_INDEX` at the first
// difference, or the error of the data if that is not well-formed.
#pragma once

#include <functional>

#include "cbor/wire/skipper.hpp"
#include "index/node_table.hpp"

namespace cborseek {

// Checks every anchor and the item count. Linear in the data's heads.
void checkItems(Reader& in, const Positions& items, Span data);

// Checks that each node points at a container and has the right count, anchors and sorted bit.
// Linear in the data's heads.
void checkNodes(Reader& in, const NodeTable& nodes, uint64_t begin);

// A replacement for `Skipper::advance` that may also inspect the bytes that it skips.
using Advance = std::function<bool(Skipper&, uint64_t stop)>;

// Like `checkNodes`, for nodes that all lie in one item. Every skip goes through `advance`, so that
// other work can share the pass. Returns the offset after the item.
uint64_t checkItemNodes(Reader& in, const NodeTable& nodes, uint64_t begin, const Advance& advance);

}  // namespace cborseek
