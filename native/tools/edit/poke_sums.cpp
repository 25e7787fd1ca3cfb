#include "tools/edit/poke_sums.hpp"

namespace cborseek {
namespace {

template <class T>
Poke storing(uint64_t offset, const T& value, bool syncs = false) {
  Poke poke{offset, {}, syncs};
  store(poke.bytes.extend(sizeof value), value);
  return poke;
}

// The sums that these pages will have. An empty poke gives those that they have.
std::vector<PageSum> sumsAfter(const Poke& poke, Span pages, const PageSums& sums, Reader& in) {
  std::vector<PageSum> after;
  for (uint64_t page = pages.begin; page < pages.end; ++page) {
    const Span span = sums.spanOf(page);
    Buffer bytes(in.read(span.begin, span.size()));
    const Span changed{std::max(span.begin, poke.offset),
                       std::min(span.end, poke.offset + poke.bytes.size())};
    if (changed.begin < changed.end) {
      std::ranges::copy(poke.bytes.view().subspan(changed.begin - poke.offset, changed.size()),
                        bytes.data() + (changed.begin - span.begin));
    }
    after.push_back(sumOf(bytes.view()));
  }
  return after;
}

}  // namespace

std::vector<Poke> withSums(const Snapshot& file, const Poke& poke) {
  const PageSums& sums = *file.pageSums();
  const StoredSums stored = sums.stored().value_or(StoredSums());
  Reader in(file.source());
  std::vector<Poke> writes;
  const auto writeSums = [&](uint64_t first, std::span<const PageSum> values) {
    writes.push_back({stored.sumOffset(first), Buffer(bytesOfSums(values)), true});
  };

  // A poke that was cut short is settled before its note is written over.
  const auto note = load<PendingPoke>(in.read(stored.pokeOffset(), sizeof(PendingPoke)).data());
  if (const Span left = note.pagesAmong(sums.units()); left.size() != 0)
    writeSums(left.begin, sumsAfter({}, left, sums, in));

  const Span pages{sums.unitAt(poke.offset), sums.unitAt(poke.offset + poke.bytes.size() - 1) + 1};
  const std::vector<PageSum> after = sumsAfter(poke, pages, sums, in);
  const PendingPoke pending{
      pages.begin + 1,
      pages.size(),
      {PendingPoke::digestOf(sumsAfter({}, pages, sums, in)), PendingPoke::digestOf(after)}};
  writes.push_back(storing(stored.pokeOffset(), pending, true));
  // Otherwise a power failure could leave an old page and a new one, each with a valid sum.
  writes.push_back({poke.offset, poke.bytes, pages.size() > 1});
  writeSums(pages.begin, after);
  writes.push_back(storing(stored.pokeOffset(), note.afterAnotherPoke()));
  return writes;
}

}  // namespace cborseek
