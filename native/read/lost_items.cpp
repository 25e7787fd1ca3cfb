#include "read/lost_items.hpp"

#include "cbor/wire/skipper.hpp"
#include "storage/zstd/compressed_source.hpp"

namespace cborseek {
namespace {

// From the item that reaches into the lost bytes up to the next anchor, where reading can resume.
Span positionsIn(Span lost, Items& items, const Source& source) {
  const Items::Anchor anchor = items.anchorAround(lost.begin);
  Span positions{
      anchor.position,
      std::min(items.anchorAround(lost.end - 1).position + items.stride(), items.count())};
  Reader in(source, lost.begin);
  try {
    for (Skipper item(anchor.offset); item.advance(in); item = Skipper(item.offset()))
      ++positions.begin;
  } catch (const Error&) {
    // The frame before is lost too.
    return positions;
  }
  return positions;
}

}  // namespace

void nameLostItems(Error& error, const Snapshot& snapshot) {
  const zstd::CompressedSource* source = zstd::CompressedSource::of(snapshot.content());
  if (error.code != code::kBadCompression || !error.offset || source == nullptr ||
      snapshot.options().kind != FileKind::Sequence) {
    return;
  }

  std::string loss;
  uint64_t first = snapshot.items().known();
  if (snapshot.itemsIndexed() && first != 0) {
    const Span lost = positionsIn(source->lostFrom(*error.offset), snapshot.items(), *source);
    if (lost.begin >= lost.end) return;
    first = lost.begin;
    loss = lost.size() == 1 ? "item " + std::to_string(first) + " is lost"
                            : "items " + std::to_string(first) + " to " +
                                  std::to_string(lost.end - 1) + " are lost";
  } else {
    loss = "with no index, items from " + std::to_string(first) + " on are out of reach";
  }
  error =
      Error(error.code, error.what() + ("; " + loss) + ", and `cborseek recover` keeps the rest",
            error.offset);
  error.item = first;
}

}  // namespace cborseek
