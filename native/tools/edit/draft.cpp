#include "tools/edit/draft.hpp"

#include "cbor/resolve/children.hpp"
#include "tools/edit/array_edits.hpp"
#include "tools/edit/equality.hpp"
#include "tools/edit/flatten.hpp"
#include "tools/edit/map_edits.hpp"

namespace cborseek {
namespace {

std::string quotedSegment(const Path& pointer, size_t segment) {
  return quotedBriefly(pointer.name(segment, segment + 1));
}

}  // namespace

Draft::Draft(std::shared_ptr<const Snapshot> file, FileKind kind, KeySort preferredSort)
    : file_(std::move(file)),
      isLog_(kind == FileKind::Sequence),
      preferredSort_(preferredSort),
      origin_(&origins_.emplace_back(file_)),
      root_(storedRoot()) {
  if (isLog_) root_.edits = edits_.emplace_back(std::make_unique<ArrayEdits>(*origin_)).get();
}

void Draft::apply(Resolver& resolver, Place patch) {
  undo_.clear();
  if (!isLog_ && adoptedBytes_ > mostAdopted_) dropGarbage();
  undo_.emplace_back(
      [this, origins = origins_.size(), edits = edits_.size(), copied = copiedBytes_] {
        edits_.resize(edits);
        while (origins_.size() > origins) origins_.pop_back();
        copiedBytes_ = copied;
      });
  const Value array = resolver.resolve(patch);
  if (array.kind != Kind::Array) throw Error(code::kBadPatch, "a patch is an array of operations");

  uint64_t end = 0;
  for (Children operations(resolver, array); operations.next(); operations.pass(end)) {
    std::optional<Operation> operation;
    try {
      operation = readOperation(resolver, operations.value(), end);
      run(*operation);
    } catch (const Error& error) {
      revert();
      // `Path` takes a bad pointer for a bad argument.
      throw Error(error.code == code::kInvalidArgument ? code::kBadPatch : error.code,
                  "operation " + std::to_string(operations.position()) +
                      (operation ? " (" + operation->describe() + "): " : ": ") + error.what(),
                  error.offset);
    } catch (...) {
      revert();
      throw;
    }
  }
}

// Values that later patches have replaced stay in memory until the document is copied anew. That is
// done once they could outweigh it, so its cost is linear in the patches.
void Draft::dropGarbage() {
  const Piece stored = storedRoot();
  const uint64_t storedBytes = stored.enter().end(stored.place) - stored.item;
  const auto allowanceFor = [&](uint64_t bytes) {
    return std::min(kLeastGarbage + 2 * bytes, limits().maxExpansion / 2);
  };
  mostAdopted_ = std::max(mostAdopted_, allowanceFor(storedBytes));
  if (adoptedBytes_ <= mostAdopted_) return;

  Buffer whole;
  try {
    flatten(root_, limits(), whole);
  } catch (const Error& error) {
    if (error.code != code::kLimit) throw;
    mostAdopted_ = UINT64_MAX;
    return;
  }
  mostAdopted_ = allowanceFor(whole.size());
  copiedBytes_ =
      std::min(copiedBytes_, whole.size() - std::min<uint64_t>(whole.size(), storedBytes));
  edits_.clear();
  while (origins_.size() > 1) origins_.pop_back();
  root_ = adopt(std::move(whole));
  adoptedBytes_ = 0;
}

void Draft::revert() {
  for (; !undo_.empty(); undo_.pop_back()) undo_.back()();
}

void Draft::run(Operation& operation) {
  const Path path(operation.path);
  const Path from(operation.from);
  if (isLog_ && (path.size() == 0 || (operation.hasFrom() && from.size() == 0)))
    throw Error(code::kBadPatch, "in a log, a path starts with the position of a record");

  switch (operation.type) {
    case Operation::Type::Add: return putAt(path, adopt(std::move(operation.value)), false);
    case Operation::Type::Replace: return putAt(path, adopt(std::move(operation.value)), true);
    case Operation::Type::Copy: return putAt(path, copyOf(valueAt(from)), false);
    case Operation::Type::Remove: takeFrom(path); return;
    case Operation::Type::Move:
      if (operation.path.starts_with(operation.from + '/'))
        throw Error(code::kBadPatch, "a value cannot move into itself");
      if (operation.path == operation.from) valueAt(from);
      else putAt(path, takeFrom(from), false);
      return;
    case Operation::Type::Test: {
      Buffer actual;
      flatten(valueAt(path), limits(), actual);
      if (!sameValue(actual.view(), operation.value.view(), limits()))
        throw Error(code::kTestFailed, "the value is different");
    }
  }
}

Piece Draft::adopt(Buffer value) {
  adoptedBytes_ += value.size();
  return {&origins_.emplace_back(std::move(value), limits()), 0, {}};
}

// Each copy of a value into itself doubles it, so a short patch could ask for any size.
Piece Draft::copyOf(const Piece& piece) {
  Buffer value;
  flatten(piece, limits(), value);
  copiedBytes_ += value.size();
  if (copiedBytes_ > limits().maxExpansion)
    failLimit("the size of all copies", "maxExpansion", limits().maxExpansion, piece.item);
  return adopt(std::move(value));
}

Piece Draft::valueAt(const Path& pointer) {
  if (pointer.size() == 0) return root_;
  const Slot slot = slotAt(pointer);
  const Piece piece = require(slot, pointer, pointer.size() - 1);
  // Spares the next operation the search for it.
  slot->set(slot.key(), piece, undo_);
  return piece;
}

Piece Draft::takeFrom(const Path& pointer) {
  if (pointer.size() == 0)
    throw Error(code::kBadPatch, "a document cannot be left without a value");
  const Slot slot = slotAt(pointer);
  const Piece piece = require(slot, pointer, pointer.size() - 1);
  slot->remove(slot.key(), undo_);
  return piece;
}

void Draft::putAt(const Path& pointer, const Piece& piece, bool replacing) {
  if (pointer.size() == 0) return setRoot(piece);
  const Slot slot = slotAt(pointer);
  if (replacing) {
    require(slot, pointer, pointer.size() - 1);
    slot->set(slot.key(), piece, undo_);
  } else {
    slot->add(slot.key(), piece, undo_);
  }

  if (isLog_ && pointer.size() == 1) return;
  if (const std::optional<CellType> cell = cellTypeOf(slot.container.open().cellTag)) {
    Buffer trial;
    flattenCell(piece, *cell, trial);
  }
}

Draft::Slot Draft::slotAt(const Path& pointer) {
  if (root_.edits == nullptr) setRoot(opened(root_, pointer, 0));
  Slot slot{root_, root_.edits->keyFor(pointer, 0)};
  for (size_t segment = 1; segment < pointer.size(); ++segment) {
    Piece inner = require(slot, pointer, segment - 1);
    if (inner.edits == nullptr) {
      inner = opened(inner, pointer, segment);
      slot->set(slot.key(), inner, undo_);
    }
    slot = {inner, inner.edits->keyFor(pointer, segment)};
  }
  return slot;
}

Piece Draft::opened(Piece piece, const Path& pointer, size_t segment) {
  const Kind kind = piece.open().kind;
  if (kind == Kind::Map) {
    edits_.push_back(std::make_unique<MapEdits>(piece, preferredSort_));
  } else if (kind == Kind::Array) {
    edits_.push_back(std::make_unique<ArrayEdits>(piece));
  } else {
    throw Error(code::kPathAbsent,
                (segment == 0 ? "the document" : quotedSegment(pointer, segment - 1)) +
                    " is not an array or a map");
  }
  piece.edits = edits_.back().get();
  return piece;
}

Piece Draft::require(const Slot& slot, const Path& pointer, size_t segment) {
  if (const std::optional<Piece> piece = slot->find(slot.key())) return *piece;
  throw Error(code::kPathAbsent, "there is no " + quotedSegment(pointer, segment));
}

void Draft::setRoot(const Piece& piece) {
  undo_.emplace_back([this, before = root_] { root_ = before; });
  root_ = piece;
}

std::optional<Piece> Draft::find(ByteView steps) const {
  const MemorySource source(steps);
  Reader in(source);
  std::optional<Piece> piece = root_;
  uint64_t at = 0;
  while (piece && piece->edits != nullptr && at < steps.size()) {
    const uint64_t end = skip(in, at);
    piece = piece->edits->find(Key(in.read(at, end - at)));
    at = end;
  }
  if (!piece || at == steps.size()) return piece;
  const std::optional<Place> place = follow(piece->enter(), piece->place, steps.subspan(at));
  return place ? std::optional(piece->child(*place)) : std::nullopt;
}

}  // namespace cborseek
