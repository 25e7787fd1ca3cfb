#pragma once

#include "read/snapshot.hpp"

namespace cborseek {

// Throws if a journal of patches follows a document's value, since a read would return the
// unpatched value. The value is scanned only if the file's end or its index suggests a journal.
void refuseJournal(const Snapshot& document);

}  // namespace cborseek
