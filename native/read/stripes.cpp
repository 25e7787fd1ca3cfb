#include "read/stripes.hpp"

#include "read/legacy/summaries.hpp"
#include "read/side_files.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kOutOfReach = UINT64_MAX;

}  // namespace

Stripes::Stripes(const Snapshot& log) : log_(log) {
  if (!areIn(log) || log.options().kind != FileKind::Sequence) return;
  const Checkpoint* checkpoint = log.checkpoint();
  if (const std::optional<Span> bytes = kStripeStateExtension.in(log.extensions()))
    log.content().want(*bytes);
  const std::optional<Buffer> packed = log.loadExtension(kStripesExtension);
  std::optional<StripeDirectory> directory =
      StripeDirectory::unpack(packed.value_or(Buffer()).view(),
                              checkpoint != nullptr ? Span{0, checkpoint->end()} : log.data());
  const Buffer state = log.loadExtension(kStripeStateExtension).value_or(Buffer());
  const size_t count = directory ? directory->heads.size() : 0;
  const bool hasState = state.size() == sizeof(StripeState) + count;
  if (hasState) state_ = cborseek::load<StripeState>(state.data());
  if (checkpoint != nullptr) state_ = {.outside = count};
  isDamaged_ = !directory || (checkpoint == nullptr && (!hasState || state_.outside > count));
  if (directory) directory_ = std::move(*directory);
  if (isDamaged_) {
    directory_.heads.clear();
    state_ = {};
    return;
  }

  for (const StripeHead& head : heads()) offsets_.emplace_back(head.pieces.size(), kOutOfReach);
  locateOutside();
  locateInside();
  for (size_t stripe = 0; stripe < count; ++stripe) {
    const bool isVoid = checkpoint == nullptr && state.data()[sizeof(StripeState) + stripe] != 0;
    StripeHead& head = directory_.heads[stripe];
    if (isVoid || (stripe < state_.outside && !sideFile_)) head = StripeHead::bare(head.blocks);
  }
}

// The side file has one stripe after another.
void Stripes::locateOutside() {
  const File* file = log_.content().plainFile();
  if (state_.outside == 0 || file == nullptr) return;
  sideFile_ = openStripeFile(*file, log_.options().path);
  if (!sideFile_) return;
  side_ = std::make_unique<FileSource>(sideFile_, FileSource::Mode::Read);
  uint64_t offset = 0;
  for (size_t stripe = 0; stripe < state_.outside; ++stripe) {
    for (size_t piece = 0; piece < offsets_[stripe].size(); ++piece) {
      const uint64_t begin = std::exchange(offset, offset + heads()[stripe].pieces[piece].size);
      if (offset <= side_->size()) offsets_[stripe][piece] = begin;
    }
  }
}

// A piece that does not fit in the rest of an extension starts the next.
void Stripes::locateInside() {
  Span rest;
  size_t extensions = 0;
  directory_.inFrameOrder(state_.outside, [&](size_t stripe, size_t piece) {
    const uint64_t size = heads()[stripe].pieces[piece].size;
    if (size > rest.size()) {
      const std::string name = std::string(kPiecesPrefix) + std::to_string(extensions++);
      rest = ExtensionId{name, kPiecesVersion}.in(log_.extensions()).value_or(Span());
    }
    if (size <= rest.size()) offsets_[stripe][piece] = std::exchange(rest.begin, rest.begin + size);
  });
}

Stripes::Place Stripes::placeOf(size_t stripe, const StripePiece& piece) const {
  const uint64_t offset =
      offsets_[stripe][static_cast<size_t>(&piece - heads()[stripe].pieces.data())];
  if (offset == kOutOfReach) return {};
  return {stripe < state_.outside ? side_.get() : &log_.content(), {offset, offset + piece.size}};
}

std::optional<Buffer> Stripes::load(size_t stripe, const StripePiece& piece) const {
  // So that a column need not move to get its slack.
  constexpr size_t kSpare = 64;
  const auto [source, span] = placeOf(stripe, piece);
  if (source == nullptr) return {};
  Buffer bytes;
  bytes.room(span.size() + kSpare);
  try {
    if (const File* file = source->plainFile())
      bytes.commit(file->read(span.begin, {bytes.data(), span.size()}));
    else Reader(*source).appendTo(bytes, span);
  } catch (const Error& error) {
    if (error.code != code::kFileChanged && error.code != code::kBadCompression) throw;
  }
  const bool isSound =
      bytes.size() == piece.size && heads()[stripe].vouchesFor(piece, bytes.view());
  return isSound ? std::optional(std::move(bytes)) : std::nullopt;
}

std::optional<uint64_t> Stripes::voidOffset(size_t stripe) const {
  const std::optional<Span> state = kStripeStateExtension.in(log_.extensions());
  return state ? std::optional(state->begin + sizeof(StripeState) + stripe) : std::nullopt;
}

Coverage coverageOf(const Snapshot& log) {
  return Stripes::areIn(log) ? Stripes(log).coverage() : legacy::coverageOf(log);
}

}  // namespace cborseek
