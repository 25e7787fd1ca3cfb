#include "tools/edit/poke_sums.hpp"

namespace cborseek {
namespace {

template <class T>
Poke storing(uint64_t offset, const T& value, bool syncs = false) {
  Poke poke{offset, {}, syncs};
  store(poke.bytes.extend(sizeof value), value);
  return poke;
}

}  // namespace

std::vector<Poke> withSums(const Snapshot& file, const Poke& poke) {
  const PageSums& sums = *file.pageSums();
  const StoredSums stored = sums.stored().value_or(StoredSums());
  Reader in(file.source());
  const auto bytesOf = [&](uint64_t page) {
    return Buffer(in.read(sums.spanOf(page).begin, sums.spanOf(page).size()));
  };
  std::vector<Poke> writes;

  // A poke that was cut short is settled before its note is written over.
  const auto left = load<PendingPoke>(in.read(stored.pokeOffset(), sizeof(PendingPoke)).data());
  for (uint64_t page = left.firstPagePlusOne - 1; page < sums.units() && left.covers(page); ++page)
    writes.push_back(storing(stored.sumOffset(page), sumOf(bytesOf(page).view()), true));

  const uint64_t end = poke.offset + poke.bytes.size();
  for (uint64_t at = poke.offset; at < end;) {
    const uint64_t first = sums.unitAt(at);
    PendingPoke pending{first + 1, {}};
    std::vector<Poke> changes;
    for (uint64_t page = first; at < end && pending.covers(page); ++page) {
      const Span span = sums.spanOf(page);
      const ByteView part =
          poke.bytes.view().subspan(at - poke.offset, std::min(end, span.end) - at);
      Buffer bytes = bytesOf(page);
      const PageSum before = sumOf(bytes.view());
      std::ranges::copy(part, bytes.data() + (at - span.begin));
      pending.sums.at(page - first) = {before, sumOf(bytes.view())};
      changes.push_back(storing(stored.sumOffset(page), sumOf(bytes.view())));
      at += part.size();
    }
    const uint64_t from = std::max(poke.offset, sums.spanOf(first).begin);
    writes.push_back(storing(stored.pokeOffset(), pending, true));
    writes.push_back({from, Buffer(poke.bytes.view().subspan(from - poke.offset, at - from))});
    changes.back().syncs = true;
    std::ranges::move(changes, std::back_inserter(writes));
  }
  writes.push_back(storing(stored.pokeOffset(), PendingPoke()));
  return writes;
}

}  // namespace cborseek
