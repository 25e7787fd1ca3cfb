#include "tools/edit/poke.hpp"

#include "cbor/wire/skipper.hpp"
#include "cbor/wire/tags.hpp"
#include "index/anchor_pages.hpp"
#include "index/outline.hpp"
#include "read/follow.hpp"
#include "read/legacy/summaries.hpp"
#include "read/revisions.hpp"
#include "read/stripes.hpp"
#include "storage/zstd/frames.hpp"
#include "tools/edit/dependents.hpp"
#include "tools/edit/numbers.hpp"
#include "tools/edit/poke_sums.hpp"

namespace cborseek {
namespace {

[[noreturn]] void refusePoke(const std::string& cause, std::optional<uint64_t> offset = {}) {
  throw Error(code::kNotPokeable, cause + "; apply a patch instead", offset);
}

void requirePokeableFrame(const Snapshot& file) {
  if (legacy::hasBlocks(file) || legacy::coverageOf(file).namesPaths())
    refusePoke(
        "the file has checksums or summaries of an older format, which sealing it again replaces");
  if (file.refusal()) refusePoke(std::string("the index is damaged: ") + file.refusal()->what());
  for (const auto& [name, entry] : file.extensions()) {
    const bool isSums = name == kSumsExtension.name && file.pageSums() != nullptr;
    const bool isOfStripes = name == kStripesExtension.name || name == kStripeStateExtension.name ||
                             name == kThinnedExtension.name || name.starts_with(kPiecesPrefix);
    if (!isOfStripes && name != kDictionaryExtension.name && name != kShapedMapsExtension.name &&
        name != kOutlineExtension.name && name != kAnchorPagesExtension.name &&
        name != kRevisionsExtension.name && !isSums)
      refusePoke("the index has an unknown extension, which may depend on the value");
  }
}

// Voids the stripe that has a byte, and wipes its pieces, which may hold the old value.
std::vector<Poke> voidStripeAt(const Stripes& stripes, uint64_t offset) {
  std::vector<Poke> writes;
  const std::span<const StripeHead> heads = stripes.heads();
  const auto head =
      std::ranges::find_if(heads, [&](const StripeHead& one) { return offset < one.bytes().end; });
  if (head == heads.end()) return writes;
  const auto stripe = static_cast<size_t>(head - heads.begin());
  const auto fill = [&](Span bytes, uint8_t byte) {
    std::memset(writes.emplace_back(Poke{bytes.begin, {}}).bytes.extend(bytes.size()), byte,
                bytes.size());
  };
  if (const std::optional<uint64_t> flag = stripes.voidOffset(stripe)) fill({*flag, *flag + 1}, 1);
  for (const StripePiece& piece : head->pieces) fill(stripes.placeOf(stripe, piece).bytes, 0);
  return writes;
}

class Poker {
 public:
  Poker(std::shared_ptr<const Snapshot> file, ByteView value)
      : file_(*file),
        navigator_(std::move(file)),
        in_(navigator_.resolver().reader()),
        valueSource_(value),
        value_(valueSource_) {}

  Poke plan(ByteView steps) {
    walk(steps);
    if (const std::optional<CellType> cell = cellTypeOf(place_.cellTag)) return planCell(*cell);
    if (place_.rowKeys != 0) refusePoke("a shaped row has no keys of its own", place_.offset);
    if (parent_.arrangement == Arrangement::Row &&
        value_.byte(0) == initialByte(Kind::Simple, simple::kUndefined))
      refusePoke("in a shaped row, `undefined` would remove the key", place_.offset);

    // Measured by skipping, since it need not be stored as we would encode it.
    const Span old{place_.offset, navigator_.end(place_)};
    Poke poke{old.begin, {}};
    if (fitNumber(poke)) return poke;
    if (value_.end() != old.size()) {
      refusePoke("the value takes " + std::to_string(value_.end()) + " bytes where " +
                     std::to_string(old.size()) + " are stored (`Fixed` reserves a number's width)",
                 old.begin);
    }
    value_.appendTo(poke.bytes, {0, value_.end()});
    if (asText(in_.read(old.begin, old.size())) != asText(poke.bytes.view())) checkDependents(old);
    return poke;
  }

 private:
  void walk(ByteView steps) {
    const MemorySource source(steps);
    Reader in(source);
    uint64_t at = 0;
    uint64_t number = 0;
    std::optional<Place> place = Place{file_.data().begin};
    if (file_.options().kind == FileKind::Sequence) {
      place = findItem(readHead(in, 0));
      at = skip(in, 0);
      ++number;
    }
    if (place) navigator_.enter(place->offset);

    for (; place && at < steps.size(); ++number) {
      parent_ = navigator_.open(*place);
      inNamespace_ |= opensNamespace(in_, *place, parent_);
      const uint64_t end = skip(in, at);
      place = step(navigator_, *place, Key(in.read(at, end - at)));
      at = end;
    }
    if (!place)
      throw Error(code::kPathAbsent, "step " + std::to_string(number - 1) + " finds nothing");
    place_ = *place;
  }

  std::optional<Place> findItem(const Head& step) {
    const std::optional<Positions> items = file_.nodes().sequence();
    uint64_t position = step.argument;
    if (step.kind != Kind::Unsigned) {
      const uint64_t count = items ? items->count : file_.items().count();
      if (step.kind != Kind::Negative || position >= count) return {};
      position = count - 1 - position;
    }
    if (!items) {
      const std::optional<uint64_t> item = navigator_.item(position);
      return item ? std::optional(Place{*item}) : std::nullopt;
    }
    if (position >= items->count) return {};
    return Place{indexedItem(*items, position)};
  }

  // An index that belongs to other data would aim the write at the wrong bytes, so the items
  // between the two nearest anchors must fill that space.
  uint64_t indexedItem(const Positions& items, uint64_t position) {
    const uint64_t k = position / items.stride;
    const uint64_t anchor = items.anchors[k];
    const bool last = k + 1 == items.anchors.size();
    const uint64_t item = skip(in_, file_.nodes(), anchor, position % items.stride);
    const uint64_t left = std::min((k + 1) * items.stride, items.count) - position;
    if (skip(in_, file_.nodes(), item, left) !=
        (last ? file_.data().end : anchor + items.anchors.delta(k + 1)))
      fail(code::kBadIndex, "the index does not match the records; seal the file again", anchor);
    return item;
  }

  Poke planCell(CellType cell) {
    Poke poke{place_.offset, {}};
    if (!appendCell(poke.bytes, readHead(value_, 0), cell))
      refusePoke("a cell of " + nameOf(cell) + " cannot hold the value exactly", place_.offset);
    if (inNamespace_) requireUnshared({parent_.head});
    return poke;
  }

  // A time's seconds fit as any number does.
  bool fitNumber(Poke& poke) {
    Head stored = readHead(in_, poke.offset);
    Head number = readHead(value_, 0);
    uint64_t offset = poke.offset;
    if (stored.isTag(tag::kDateEpoch) && number.isTag(tag::kDateEpoch)) {
      stored = readHead(in_, offset += stored.size);
      number = readHead(value_, number.size);
    }
    if (!appendNumberLike(poke.bytes, number, stored)) return false;
    poke.offset = offset;
    return true;
  }

  void checkDependents(Span old) {
    const NodeTable& nodes = file_.nodes();
    if (nodes.firstFrom(old.begin) != nodes.firstFrom(old.end))
      refusePoke("the index has anchors inside the stored value", old.begin);

    const Dependents before = findDependents(in_, old, inNamespace_);
    if (before.keySets || before.records)
      refusePoke("the stored value defines keys that later maps use", old.begin);
    if (before.references) refusePoke("the stored value uses string references", old.begin);
    if (!inNamespace_) return;

    const Dependents after = findDependents(value_, {0, value_.end()}, true);
    if (after.indefinite || before.indefinite ||
        lengths(in_, before.strings) != lengths(value_, after.strings)) {
      refusePoke("the value would renumber the strings that references name", old.begin);
    }
    if (!before.strings.empty()) requireUnshared(before.strings);
  }

  static std::vector<uint64_t> lengths(Reader& in, std::vector<uint64_t> strings) {
    for (uint64_t& string : strings) string = readHead(in, string).argument;
    return strings;
  }

  // `strings` are the ascending offsets of their heads.
  void requireUnshared(const std::vector<uint64_t>& strings) {
    Reader whole(file_.source());
    const bool tabled = file_.frame() && readPointerTable(whole, *file_.frame());
    const auto references =
        file_.definitions().references(in_, navigator_.resolver().item(), !tabled);
    const std::vector<StringPointer>* pointers = references->pointerTable();
    const auto isNamed = [&](const StringPointer& pointer) {
      return std::ranges::binary_search(strings, pointer.offset);
    };
    if (pointers == nullptr || std::ranges::any_of(*pointers, isNamed))
      refusePoke("references elsewhere may name the stored string", place_.offset);
  }

  const Snapshot& file_;
  Navigator navigator_;
  Reader& in_;
  MemorySource valueSource_;
  Reader value_;
  Place place_;
  Value parent_{};
  bool inNamespace_ = false;
};

}  // namespace

std::vector<Poke> planPoke(std::shared_ptr<const Source> source, const OpenOptions& options,
                           ByteView steps, ByteView value) {
  if (zstd::isCompressed(*source))
    throw Error(code::kNotPokeable, "the file is compressed; decompress it first");
  const auto file = std::make_shared<const Snapshot>(Catalogue::borrow(std::move(source), options));
  requirePokeableFrame(*file);
  Poke poke = Poker(file, value).plan(steps);
  if (file->checkpoint() != nullptr) return {};
  const Stripes stripes(*file);
  if (stripes.state().outside != 0) return {};
  // They reach the disk with the note of the poke, which is synced before the value is written.
  std::vector<Poke> writes = voidStripeAt(stripes, poke.offset);
  if (file->pageSums() != nullptr)
    std::ranges::move(withSums(*file, poke), std::back_inserter(writes));
  else writes.push_back({poke.offset, poke.bytes, true});
  return writes;
}

}  // namespace cborseek
