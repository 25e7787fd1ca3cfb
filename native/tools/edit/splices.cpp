#include "tools/edit/splices.hpp"

#include "base/stack.hpp"
#include "cbor/wire/skipper.hpp"
#include "tools/edit/dependents.hpp"
#include "tools/edit/flatten.hpp"

namespace cborseek {
namespace {

// A container this short gains little from a node, so a new entry is no reason to scan it.
constexpr uint64_t kFewEntries = 16;

bool isUndefined(const Piece& piece) {
  const Value value = piece.open();
  return value.kind == Kind::Simple && value.argument == simple::kUndefined;
}

// Whether changes can be made within the arrangement that a container is stored in.
bool keepsArrangement(Arrangement arrangement, const std::vector<Change>& changes) {
  return std::ranges::all_of(changes, [&](const Change& change) {
    switch (arrangement) {
      case Arrangement::Plain: return true;
      case Arrangement::Rows:
        return change.type == Change::Type::Remove ||
               (change.type == Change::Type::Edit &&
                keepsArrangement(Arrangement::Row, change.piece.edits->changes()));
      case Arrangement::Row: return !change.restructures() && !isUndefined(change.piece);
      default: return !change.restructures();
    }
  });
}

class Splicer {
 public:
  Splicer(const Draft& draft, Splices& result)
      : draft_(draft),
        file_(draft.storedRoot()),
        navigator_(file_.origin->navigator()),
        in_(navigator_.resolver().reader()),
        result_(result) {}

  void run() {
    std::vector<Change> items;
    if (draft_.isLog()) items = draft_.root().edits->changes();
    else noteValue(items, file_, file_.place, draft_.root());
    for (const Change& item : items) {
      spliceItem(item);
      if (result_.dropsRecords && draft_.isLog()) return;
    }
  }

 private:
  // An item whose references would change their meaning is written anew, without any.
  void spliceItem(Change item) {
    const size_t splices = result_.list.size();
    const size_t stale = result_.stale.size();
    const size_t bytes = result_.bytes.size();
    renumbers_ = false;
    splice(item, false, 0);
    if (item.type != Change::Type::Edit || !needsRewrite()) return;

    result_.list.resize(splices);
    result_.stale.resize(stale);
    result_.bytes.truncate(bytes);
    item.type = Change::Type::Replace;
    splice(item, false, 0);
  }

  void splice(const Change& change, bool inNamespace, uint32_t depth) {
    if (change.type == Change::Type::Edit) return edit(change, inNamespace, depth + 1);
    Span removed{change.at, change.at};
    if (change.type != Change::Type::Insert) {
      removed.end = navigator_.end(change.stored);
      note(findDependents(in_, removed, inNamespace));
    }

    const size_t start = result_.bytes.size();
    result_.bytes.append(change.key);
    if (change.type == Change::Type::Remove) markStale(removed, {});
    else markStale(removed, result_.shifted(removed.begin) + change.key.size());
    const std::optional<Span> moved = verbatim(change);
    if (change.type != Change::Type::Remove && !moved)
      flatten(change.piece, draft_.limits(), result_.bytes);
    if (inNamespace) {
      const MemorySource fresh(result_.bytes.view());
      Reader in(fresh);
      note(findDependents(in, {start, in.end()}, true));
    }
    add(removed, start);
    if (moved) push({removed.end, removed.end}, *moved, true);
  }

  void edit(const Change& change, bool inNamespace, uint32_t depth) {
    const Piece& piece = change.piece;
    if (depth > draft_.limits().maxDepth)
      failLimit("nesting", "maxDepth", draft_.limits().maxDepth, piece.place.offset);
    guardStack(depth, piece.place.offset);
    const std::vector<Change> changes = piece.edits->changes();
    const Value container = piece.open();
    if (!keepsArrangement(container.arrangement, changes))
      return splice({Change::Type::Replace, change.at, piece.place, piece, {}}, inNamespace, depth);

    inNamespace |= opensNamespace(in_, piece.place, container);
    if (const std::optional<CellType> cell = cellTypeOf(container.cellTag)) {
      // A reference may name its byte string.
      if (inNamespace) renumbers_ |= !changes.empty();
      else spliceCells(changes, *cell);
      return;
    }
    const bool outerStale = withinStale_;
    if (std::ranges::any_of(changes, &Change::restructures)) recount(container, changes);
    for (const Change& entry : changes)
      if (!needsRewrite()) splice(entry, inNamespace, depth);
    withinStale_ = outerStale;
  }

  void spliceCells(const std::vector<Change>& changes, CellType cell) {
    for (const Change& change : changes) {
      const size_t start = result_.bytes.size();
      flattenCell(change.piece, cell, result_.bytes);
      add({change.at, change.at + cell.width}, start);
    }
  }

  void recount(const Value& container, const std::vector<Change>& changes) {
    if (container.indefinite) return;
    const uint64_t count = countAfter(container.argument, changes);
    const Snapshot& file = draft_.file();
    if (file.indexed() && !withinStale_ &&
        (count > kFewEntries || file.nodes().find(container.head))) {
      markStale({container.head, navigator_.end({container.head})},
                result_.shifted(container.head));
      withinStale_ = true;
    }
    const size_t start = result_.bytes.size();
    appendHead(result_.bytes, container.kind, count);
    add({container.head, container.body}, start);
  }

  // The bytes of a value that has moved within the file and needs no transcoding.
  std::optional<Span> verbatim(const Change& change) {
    const Piece& piece = change.piece;
    if (piece.origin != file_.origin || piece.edits != nullptr || !piece.place.isPlain()) return {};
    Skipper skipper(piece.place.offset);
    const Span span{piece.place.offset, skipper.finish(in_)};
    return skipper.sawTag() ? std::nullopt : std::optional(span);
  }

  void note(const Dependents& dependents) {
    renumbers_ |= dependents.keySets || !dependents.strings.empty();
    result_.dropsRecords |= dependents.records;
  }

  bool needsRewrite() const { return renumbers_ || result_.dropsRecords; }

  void markStale(Span stored, std::optional<uint64_t> item) {
    if (!withinStale_) result_.stale.push_back({stored, item});
  }

  // Puts the bytes from `start` on in place of `removed`.
  void add(Span removed, size_t start) { push(removed, {start, result_.bytes.size()}, false); }

  void push(Span removed, Span inserted, bool moved) {
    const uint64_t least = result_.list.empty() ? 0 : result_.list.back().removed.end;
    if (removed.begin < least || removed.end < removed.begin || removed.end > in_.end())
      fail(code::kBadIndex, "the index does not match the data", removed.begin);
    result_.list.push_back(
        {removed, inserted, moved, result_.shifted(removed.begin) + inserted.size()});
  }

  const Draft& draft_;
  Piece file_;
  Navigator& navigator_;
  Reader& in_;
  Splices& result_;
  bool renumbers_ = false;
  bool withinStale_ = false;
};

}  // namespace

Splices::Splices(const Draft& draft) { Splicer(draft, *this).run(); }

uint64_t Splices::shifted(uint64_t offset) const {
  const auto next = std::ranges::upper_bound(
      list, offset, {}, [](const Splice& splice) { return splice.removed.end; });
  return next == list.begin() ? offset : next[-1].end + (offset - next[-1].removed.end);
}

}  // namespace cborseek
