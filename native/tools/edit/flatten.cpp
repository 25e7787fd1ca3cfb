#include "tools/edit/flatten.hpp"

#include "base/stack.hpp"
#include "cbor/resolve/children.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "cbor/wire/tags.hpp"
#include "tools/edit/numbers.hpp"

namespace cborseek {
namespace {

class Flattener {
 public:
  Flattener(const Limits& limits, Buffer& out) : limits_(limits), out_(out), start_(out.size()) {}

  void write(const Piece& piece) {
    if (piece.edits != nullptr) writeEdited(piece);
    else if (piece.place.offset == 0 && piece.place.isPlain() && !piece.origin->value().empty())
      out_.append(piece.origin->value());
    else transcode(piece.enter().resolver(), piece.place, out_);
    checkSize(piece);
  }

 private:
  void checkSize(const Piece& piece) const {
    if (out_.size() - start_ > limits_.maxItemBytes)
      failLimit("the size of a value", "maxItemBytes", limits_.maxItemBytes, piece.place.offset);
  }

  void writeEdited(const Piece& piece) {
    if (++depth_ > limits_.maxDepth)
      failLimit("nesting", "maxDepth", limits_.maxDepth, piece.place.offset);
    guardStack(depth_, piece.place.offset);
    const std::vector<Change> changes = piece.edits->changes();
    writeTags(piece);
    Value container = piece.open();
    // Writing an entry enters other items, after which the resolver's own list may be gone.
    std::optional<KeyList> keys;
    if (container.keys != nullptr) {
      container.keys =
          &keys.emplace(Buffer(container.keys->encoded()), container.keys->size(), container.head);
    }
    writeHead(piece, container, changes);
    writeEntries(piece, container, changes);
    if (container.indefinite) out_.push(kBreak);
    --depth_;
  }

  // The tags that navigation saw through and that have a meaning, with a named object's name.
  void writeTags(const Piece& piece) {
    Resolver& resolver = piece.enter().resolver();
    for (Value value = resolver.resolve(piece.place); value.kind == Kind::Tag;) {
      appendHead(out_, Kind::Tag, value.argument);
      uint64_t content = value.body;
      if (value.argument == tag::kNamedObject) {
        appendHead(out_, Kind::Array, 2);
        content = transcode(resolver, {resolver.resolve({content}).body}, out_);
      }
      value = resolver.resolve({content});
    }
  }

  void writeHead(const Piece& piece, const Value& container, const std::vector<Change>& changes) {
    if (container.indefinite) return out_.push(initialByte(container.kind, 31));
    const uint64_t count = countAfter(countChildren(piece.enter().resolver(), container), changes);
    const std::optional<CellType> cell = cellTypeOf(container.cellTag);
    appendHead(out_, cell ? Kind::Bytes : container.kind, cell ? count * cell->width : count);
  }

  void writeEntries(const Piece& piece, const Value& container,
                    const std::vector<Change>& changes) {
    Navigator& navigator = piece.enter();
    auto change = changes.begin();
    const auto insertUpTo = [&](uint64_t offset) {
      for (;
           change != changes.end() && change->type == Change::Type::Insert && change->at <= offset;
           ++change) {
        out_.append(change->key);
        writeValue(container, change->piece);
      }
    };

    for (Children entries(navigator.resolver(), container); entries.next();) {
      const uint64_t start = entries.offset();
      insertUpTo(start);
      piece.enter();
      const size_t before = out_.size();
      if (container.keys != nullptr) {
        out_.append(entries.key().encoded());
      } else if (container.kind == Kind::Map) {
        entries.seek(entries.position(), transcode(navigator.resolver(), {start}, out_));
      }

      const Place stored = entries.value();
      if (change != changes.end() && change->type != Change::Type::Insert &&
          change->stored.offset == stored.offset) {
        if (change->type == Change::Type::Remove) out_.truncate(before);
        else writeValue(container, change->piece);
        ++change;
        entries.pass(navigator.end(stored));
      } else if (stored.cellTag != 0) {
        entries.skipValue();
        navigator.resolver().reader().appendTo(out_, {start, entries.offset()});
      } else {
        entries.pass(transcode(navigator.resolver(), stored, out_));
      }
      checkSize(piece);
    }
    insertUpTo(UINT64_MAX);
    if (change != changes.end())
      fail(code::kBadIndex, "the index does not match the entries of a container", container.head);
  }

  void writeValue(const Value& container, const Piece& piece) {
    if (const std::optional<CellType> cell = cellTypeOf(container.cellTag))
      flattenCell(piece, *cell, out_);
    else write(piece);
  }

  const Limits& limits_;
  Buffer& out_;
  size_t start_;
  uint32_t depth_ = 0;
};

}  // namespace

void flatten(const Piece& piece, const Limits& limits, Buffer& out) {
  Flattener(limits, out).write(piece);
}

void flattenCell(const Piece& piece, CellType type, Buffer& out) {
  if (appendCell(out, piece.enter().resolver().resolve(piece.place), type)) return;
  throw Error(code::kBadPatch, "a typed array of " + nameOf(type) +
                                   " cannot hold the value exactly; replace the whole array");
}

}  // namespace cborseek
