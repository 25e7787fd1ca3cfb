// What a log's directory says of each stripe. docs/internals/stripes.md gives the bytes.
#pragma once

#include <functional>

#include "index/extensions.hpp"
#include "index/stripe/blocks.hpp"

namespace cborseek {

// The coverage, and then the head of each stripe.
inline constexpr ExtensionId kStripesExtension{"stripes", 1};
// A `StripeState`, and then a byte for each stripe, which a poke sets to void it.
inline constexpr ExtensionId kStripeStateExtension{"stripeState", 1};
// An empty extension, whose presence means that compression has left pieces out.
inline constexpr ExtensionId kThinnedExtension{"stripesThinned", 1};
// The pieces, in several extensions whose names end in their numbers.
inline constexpr std::string_view kPiecesPrefix = "stripePieces:";
inline constexpr uint64_t kPiecesVersion = 1;

// Mirrored in lib/codec/index-options.ts.
inline constexpr size_t kMostNamedPaths = 64;

struct StripeState {
  // The number of leading stripes whose pieces are in the log's side file.
  uint64_t outside = 0;
  // The end of the data when the frame last held all the pieces.
  uint64_t insideAt = 0;
};

// What a log's writers are asked to cover. The paths are sorted.
struct Coverage {
  // Whether each stripe also chooses paths for itself.
  bool isAutomatic = true;
  std::vector<std::string> fields{};
  // The empty path stands for whole records.
  std::vector<std::string> words{};

  bool namesPaths() const { return !fields.empty() || !words.empty(); }
  void pack(Buffer& out) const;
  bool operator==(const Coverage&) const = default;
};

enum class PieceKind : uint8_t {
  Profile,
  // A column of the size of each record.
  Sizes,
  Summary,
  Column,
  // A column that has only the instants of times that are stored as text.
  TimeColumn,
  ValueFilter,
  WordFilter,
};
inline constexpr size_t kPieceKinds = static_cast<size_t>(PieceKind::WordFilter) + 1;

struct StripePiece {
  PieceKind kind;
  // An index into the stripe's paths.
  uint32_t path;
  uint64_t size;
  uint64_t hash;
};

struct StripePath {
  enum class Extent : uint8_t {
    // The writer was asked to cover the path, and has not met it as a run of keys.
    Named,
    // Every key below the path is listed too.
    Closed,
    // The path holds values that no listed path leads to, such as an array's elements.
    Open,
  };

  std::string text;
  Extent extent;
};

struct StripeHead {
  static constexpr size_t kMostBlocks = 64;
  // Ending a stripe at this size bounds the memory needed to build it.
  static constexpr uint64_t kEnoughBytes = uint64_t{16} << 20;

  // The head of a stripe that says nothing of its records.
  static StripeHead bare(std::vector<Block> blocks);

  Span items() const { return {blocks.front().items.begin, blocks.back().items.end}; }
  Span bytes() const { return {blocks.front().bytes.begin, blocks.back().bytes.end}; }
  // Whether the stripe accepts no more records.
  bool isFull() const { return areFull(blocks); }
  static bool areFull(std::span<const Block> blocks) {
    return blocks.back().full() &&
           (blocks.size() == kMostBlocks ||
            blocks.back().bytes.end - blocks.front().bytes.begin >= kEnoughBytes);
  }
  uint64_t pieceBytes() const;

  std::optional<uint32_t> numberOf(std::string_view path) const;
  // Returns the piece of this kind and path, or null if the stripe has none.
  const StripePiece* find(PieceKind kind, std::string_view path) const;
  // Whether the list of paths shows that no record has this one.
  bool lacks(std::string_view path) const;
  // Whether `bytes` match the checksums of `piece`.
  bool vouchesFor(const StripePiece& piece, ByteView bytes) const;

  void pack(Buffer& out) const;

  // A stripe has at least one block.
  std::vector<Block> blocks;
  // The first is the empty path, which stands for the record.
  std::vector<StripePath> paths;
  // The pieces that are most useful for their size come first.
  std::vector<StripePiece> pieces;
};

// Whether a path is keys joined by dots, none of which could also be a position or a role.
bool isRunOfKeys(std::string_view path);
// Whether `path` goes on from `outer`, which may be the empty path.
bool isWithin(std::string_view path, std::string_view outer);

struct StripeDirectory {
  // Returns nothing if the directory is damaged, or lists blocks outside `data`.
  static std::optional<StripeDirectory> unpack(ByteView packed, Span data);

  // Calls `visit(stripe, piece)` with the numbers of each piece from stripe `first` on, in the
  // order of a frame. Those of one kind and path are neighbours there, so one read fetches them.
  void inFrameOrder(size_t first, const std::function<void(size_t, size_t)>& visit) const;

  Coverage coverage;
  std::vector<StripeHead> heads;
};

}  // namespace cborseek
