#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Throws if patches follow a document's value, which would otherwise be read as it was before them.
// It skips the value only if the file's end or its index suggests that they do.
void refuseJournal(const Snapshot& document);

}  // namespace cborseek
