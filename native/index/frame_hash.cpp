#include "index/frame_hash.hpp"

#include "base/xxh3.hpp"
#include "index/extensions.hpp"

namespace cborseek {

uint64_t hashOfFrame(Reader& in, const Frame& frame, const ExtensionDirectory& extensions,
                     uint64_t seed, Span omitted) {
  constexpr uint64_t kPiece = uint64_t{64} << 10;
  std::vector<Span> gaps{{frame.span.end, frame.span.end}};
  for (const auto& [name, entry] : extensions) {
    if (name != kDictionaryExtension.name && name != kShapedMapsExtension.name)
      gaps.push_back(entry.bytes);
  }
  uint64_t at = frame.span.begin;
  const uint64_t indexEnd = std::ranges::min(gaps, {}, &Span::begin).begin;
  if (omitted.size() != 0) {
    gaps.push_back(omitted);
    in.source().want({at, omitted.begin});
  }
  in.source().want({std::max(at, omitted.end), indexEnd});

  // Each run of bytes between the gaps is hashed in pieces, with the hash so far as the seed.
  std::ranges::sort(gaps, {}, &Span::begin);
  uint64_t hash = seed;
  for (const Span gap : gaps) {
    for (; at < gap.begin; at += kPiece)
      hash = xxh3(in.read(at, std::min(kPiece, gap.begin - at)), hash);
    at = gap.end;
  }
  return hash;
}

}  // namespace cborseek
