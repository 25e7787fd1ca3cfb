#include "index/stripe/head.hpp"

#include <unordered_map>

#include "base/xxh3.hpp"
#include "cbor/value/fields.hpp"
#include "cbor/value/path.hpp"
#include "index/stripe/packing.hpp"
#include "index/stripe/rows.hpp"

namespace cborseek {
namespace {

void packPaths(Buffer& out, const std::vector<std::string>& paths) {
  appendCount(out, paths.size());
  for (const std::string& path : paths) appendBytes(out, asBytes(path));
}

std::vector<std::string> unpackPaths(Unpacker& in) {
  std::vector<std::string> paths(in.count(kMostNamedPaths));
  // This throws for text that is no path.
  for (std::string& path : paths) FieldSet().add(path = asText(in.bytes()));
  return paths;
}

StripeHead unpackHead(Unpacker& in, Block block, uint64_t dataEnd) {
  constexpr uint64_t kLargestPiece = uint64_t{1} << 31;
  StripeHead head;
  head.blocks.resize(in.count(StripeHead::kMostBlocks));
  for (Block& next : head.blocks) {
    const uint64_t items = in.count(Block::kMostItems);
    const uint64_t bytes = in.count(dataEnd - block.bytes.end);
    Unpacker::require(items != 0 && items <= bytes);
    next = block = {{block.items.end, block.items.end + items},
                    {block.bytes.end, block.bytes.end + bytes}};
  }
  head.paths.resize(in.count(in.left()));
  for (StripePath& path : head.paths) {
    path.text = asText(in.bytes());
    path.extent = in.choice(StripePath::Extent::Open);
  }
  Unpacker::require(!head.blocks.empty() && !head.paths.empty() && head.paths[0].text.empty());
  head.pieces.resize(in.count(in.left()));
  for (StripePiece& piece : head.pieces) {
    piece = {in.choice(PieceKind::WordFilter),
             static_cast<uint32_t>(in.count(head.paths.size() - 1)), in.count(kLargestPiece),
             in.count()};
  }
  return head;
}

}  // namespace

void Coverage::pack(Buffer& out) const {
  appendCount(out, isAutomatic ? 1 : 0);
  packPaths(out, fields);
  packPaths(out, words);
}

StripeHead StripeHead::bare(std::vector<Block> blocks) {
  return {std::move(blocks), {{"", StripePath::Extent::Open}}, {}};
}

uint64_t StripeHead::pieceBytes() const {
  uint64_t total = 0;
  for (const StripePiece& piece : pieces) total += piece.size;
  return total;
}

std::optional<uint32_t> StripeHead::numberOf(std::string_view path) const {
  const auto found = std::ranges::find(paths, path, &StripePath::text);
  if (found == paths.end()) return {};
  return static_cast<uint32_t>(found - paths.begin());
}

const StripePiece* StripeHead::find(PieceKind kind, std::string_view path) const {
  const std::optional<uint32_t> number = numberOf(path);
  const auto found = std::ranges::find_if(
      pieces, [&](const StripePiece& piece) { return piece.kind == kind && piece.path == number; });
  return found != pieces.end() ? &*found : nullptr;
}

bool StripeHead::lacks(std::string_view path) const {
  const auto mayHave = [&](const StripePath& listed) {
    return listed.text == path
               ? listed.extent != StripePath::Extent::Named
               : listed.extent == StripePath::Extent::Open && isWithin(path, listed.text);
  };
  return std::ranges::none_of(paths, mayHave) && isRunOfKeys(path);
}

bool StripeHead::vouchesFor(const StripePiece& piece, ByteView bytes) const {
  if (piece.kind < PieceKind::ValueFilter) return xxh3(bytes) == piece.hash;
  const MemorySource source(bytes);
  const StoredRows rows{&source, {0, bytes.size()}, piece.hash};
  for (uint64_t offset = 0; offset < bytes.size(); offset += rowBytes(blocks.size())) {
    if (!rows.row(offset, blocks.size())) return false;
  }
  return true;
}

void StripeHead::pack(Buffer& out) const {
  appendCount(out, blocks.size());
  for (const Block& block : blocks) {
    appendCount(out, block.items.size());
    appendCount(out, block.bytes.size());
  }
  appendCount(out, paths.size());
  for (const StripePath& path : paths) {
    appendBytes(out, asBytes(path.text));
    appendCount(out, static_cast<uint64_t>(path.extent));
  }
  appendCount(out, pieces.size());
  for (const auto& [kind, path, size, hash] : pieces) {
    for (const uint64_t number : {static_cast<uint64_t>(kind), uint64_t{path}, size, hash})
      appendCount(out, number);
  }
}

bool isRunOfKeys(std::string_view path) {
  if (path.empty() || path.starts_with('/') || RolePath::parse(path) ||
      std::ranges::count(path, '.') >= std::ptrdiff_t{FieldSet::kMaxSegments})
    return false;
  const Path segments(path);
  for (size_t segment = 0; segment < segments.size(); ++segment) {
    if (segments.number(segment) || segments.name(segment, segment + 1).empty()) return false;
  }
  return true;
}

bool isWithin(std::string_view path, std::string_view outer) {
  return outer.empty() ||
         (path.size() > outer.size() && path.starts_with(outer) && path[outer.size()] == '.');
}

std::optional<StripeDirectory> StripeDirectory::unpack(ByteView packed, Span data) {
  try {
    Unpacker in(beforeOwnHash(packed));
    StripeDirectory directory{{in.count(1) == 1, unpackPaths(in), unpackPaths(in)}, {}};
    for (Block last{{0, 0}, {data.begin, data.begin}}; !in.done();)
      last = directory.heads.emplace_back(unpackHead(in, last, data.end)).blocks.back();
    return directory;
  } catch (const Error&) {
    return {};
  }
}

void StripeDirectory::inFrameOrder(size_t first,
                                   const std::function<void(size_t, size_t)>& visit) const {
  using Pieces = std::vector<std::pair<uint32_t, uint32_t>>;
  // By kind, and then by the order in which paths are first listed.
  std::array<std::vector<Pieces>, kPieceKinds> runs;
  std::unordered_map<std::string_view, size_t> ranks;
  std::vector<size_t> rankOf;
  for (size_t stripe = first; stripe < heads.size(); ++stripe) {
    rankOf.clear();
    for (const StripePath& path : heads[stripe].paths)
      rankOf.push_back(ranks.try_emplace(path.text, ranks.size()).first->second);
    for (size_t number = 0; number < heads[stripe].pieces.size(); ++number) {
      const StripePiece& piece = heads[stripe].pieces[number];
      std::vector<Pieces>& ofKind = runs.at(static_cast<size_t>(piece.kind));
      ofKind.resize(ranks.size());
      ofKind[rankOf[piece.path]].emplace_back(stripe, number);
    }
  }
  for (const std::vector<Pieces>& ofKind : runs) {
    for (const Pieces& run : ofKind) {
      for (const auto& [stripe, number] : run) visit(stripe, number);
    }
  }
}

}  // namespace cborseek
