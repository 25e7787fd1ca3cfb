#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Each usable summary of a log, added up over its blocks, as a CBOR array of `FieldSummary` in
// lib/read/summaries.ts. It lists all tallied values. Linear in the summaries, which it loads.
Buffer overviewOf(const Snapshot& log);

}  // namespace cborseek
