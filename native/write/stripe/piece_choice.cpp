#include "write/stripe/piece_choice.hpp"

#include <set>

#include "base/xxh3.hpp"

namespace cborseek {

void PieceChoice::offer(PieceKind kind, std::string_view path, double worth, Buffer bytes) {
  const uint64_t size = bytes.size();
  offer({kind, std::string(path), worth, size, [bytes = std::move(bytes)](Buffer& out) {
           out.append(bytes.view());
           return xxh3(bytes.view());
         }});
}

BuiltStripe PieceChoice::choose(StripeHead head, uint64_t budget,
                                bool (*isNeeded)(std::string_view)) && {
  // About what the head says of a piece, and of a path beside its text.
  constexpr uint64_t kPieceEntry = 18;
  constexpr uint64_t kPathEntry = 3;
  Buffer packed;
  head.pack(packed);
  const bool listsAll = packed.size() <= budget / 4;
  uint64_t spent = listsAll ? packed.size() : 0;

  std::ranges::sort(offers_, {}, [](const Offer& offer) {
    return std::tuple(-offer.worth / static_cast<double>(offer.size + kPieceEntry), offer.kind,
                      std::string_view(offer.path));
  });
  std::vector<const Offer*> chosen;
  std::set<std::string_view> covered{""};
  uint64_t total = 0;
  for (const Offer& offer : offers_) {
    const uint64_t listing =
        listsAll || covered.contains(offer.path) ? 0 : offer.path.size() + kPathEntry;
    const uint64_t cost = offer.worth == kRequired ? 0 : offer.size + kPieceEntry + listing;
    if (spent + cost > budget && cost != 0) continue;
    spent += cost;
    total += offer.size;
    chosen.push_back(&offer);
    covered.insert(offer.path);
  }

  if (!listsAll) {
    const std::vector<StripePath> all = head.paths;
    const auto isDropped = [&](const StripePath& path) {
      return !covered.contains(path.text) && !isNeeded(path.text);
    };
    std::erase_if(head.paths, isDropped);
    for (const StripePath& dropped : all) {
      if (!isDropped(dropped)) continue;
      for (StripePath& path : head.paths) {
        if (path.extent == StripePath::Extent::Closed && isWithin(dropped.text, path.text))
          path.extent = StripePath::Extent::Open;
      }
    }
  }

  Buffer pieces;
  pieces.room(total);
  for (const Offer* offer : chosen)
    head.pieces.push_back(
        {offer->kind, head.numberOf(offer->path).value_or(0), offer->size, offer->pack(pieces)});
  return {std::move(head), std::move(pieces)};
}

}  // namespace cborseek
