#include "read/fingerprint.hpp"

#include "index/summary/hash.hpp"

namespace cborseek {
namespace {

// Of the first and the last bytes before `end`. Damage hashes alike each time, and is met later.
uint64_t hashOfEdges(const Snapshot& log, uint64_t end) {
  constexpr uint64_t kEdge = 1024;
  const uint64_t begin = log.data().begin;
  const uint64_t length = std::min(end - begin, kEdge);
  const StableSource stable(log.content(), 0);
  Reader in(stable);
  uint64_t hash = 0;
  try {
    for (const uint64_t edge : {begin, end - length}) hash = xxh64(in.read(edge, length), hash);
  } catch (const Error& error) {
    if (error.code != code::kBadCompression) throw;
  }
  return hash;
}

uint64_t endOfKnownRecords(const Snapshot& log) {
  if (log.frame()) return log.data().end;
  try {
    log.items().anchorFor(0);
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
  }
  return log.items().knownEnd();
}

}  // namespace

Fingerprint::Fingerprint(const Snapshot& log)
    : end_(endOfKnownRecords(log)), hash_(hashOfEdges(log, end_)) {}

bool Fingerprint::matches(const Snapshot& log) const {
  return log.data().end >= end_ && hashOfEdges(log, end_) == hash_;
}

}  // namespace cborseek
