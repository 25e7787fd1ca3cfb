#include "read/revisions.hpp"

#include "index/stripe/packing.hpp"

namespace cborseek {

std::vector<EarlierSize> revisionsOf(const Snapshot& log) {
  const std::optional<Buffer> packed = log.loadExtension(kRevisionsExtension);
  if (!packed) return {};
  try {
    std::vector<EarlierSize> revisions;
    for (Unpacker in(beforeOwnHash(packed->view())); !in.done();)
      revisions.push_back({in.count(), in.count(), in.count() != 0});
    return revisions;
  } catch (const Error&) {
    return {};
  }
}

Buffer packRevisions(std::span<const EarlierSize> revisions) {
  Buffer packed;
  for (const auto& [records, end, isUpdate] : revisions) {
    appendCount(packed, records);
    appendCount(packed, end);
    appendCount(packed, isUpdate ? 1 : 0);
  }
  return packed;
}

}  // namespace cborseek
