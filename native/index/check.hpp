// Compares an index with the data that it describes. Each call throws `ERR_BAD_INDEX` at the first
// difference, or the error of the data if that is not well-formed.
#pragma once

#include <functional>

#include "cbor/wire/skipper.hpp"
#include "index/node_table.hpp"

namespace cborseek {

// Every anchor and the count. Linear in the data's heads.
void checkItems(Reader& in, const Positions& items, Span data);

// That each node is on a container, and its count, anchors and sorted bit. Linear in the heads.
void checkNodes(Reader& in, const NodeTable& nodes, uint64_t begin);

// Does as `Skipper::advance`, and may look at what it passes.
using Advance = std::function<bool(Skipper&, uint64_t stop)>;

// The same for nodes that are all in one item, in one pass with other work: all that it skips, it
// skips through `advance`. Returns the offset after the item.
uint64_t checkItemNodes(Reader& in, const NodeTable& nodes, uint64_t begin, const Advance& advance);

}  // namespace cborseek
