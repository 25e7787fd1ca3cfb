#include "tools/edit/flatten.hpp"

#include "base/stack.hpp"
#include "tools/edit/numbers.hpp"
#include "cbor/resolve/children.hpp"
#include "cbor/resolve/transcoder.hpp"
#include "cbor/wire/tags.hpp"

namespace cborseek {
namespace {

class Flattener {
 public:
  Flattener(const Limits& limits, Buffer& out) : limits_(limits), out_(out), start_(out.size()) {}

  void write(const Part& part) {
    if (part.edits != nullptr) writeEdited(part);
    else if (part.place.offset == 0 && part.place.isPlain() && !part.origin->value().empty())
      out_.append(part.origin->value());
    else transcode(part.enter().resolver(), part.place, out_);
    checkSize(part);
  }

 private:
  void checkSize(const Part& part) const {
    if (out_.size() - start_ > limits_.maxItemBytes)
      failLimit("the size of a value", "maxItemBytes", limits_.maxItemBytes, part.place.offset);
  }

  void writeEdited(const Part& part) {
    if (++depth_ > limits_.maxDepth)
      failLimit("nesting", "maxDepth", limits_.maxDepth, part.place.offset);
    guardStack(depth_, part.place.offset);
    const std::vector<Change> changes = part.edits->changes();
    writeTags(part);
    Value container = part.open();
    // Writing an entry enters other items, after which the resolver's own list may be gone.
    std::optional<KeyList> keys;
    if (container.keys != nullptr) {
      container.keys =
          &keys.emplace(Buffer(container.keys->encoded()), container.keys->size(), container.head);
    }
    writeHead(part, container, changes);
    writeEntries(part, container, changes);
    if (container.indefinite) out_.push(kBreak);
    --depth_;
  }

  // The tags that navigation saw through and that have a meaning, with a named object's name.
  void writeTags(const Part& part) {
    Resolver& resolver = part.enter().resolver();
    for (Value value = resolver.resolve(part.place); value.kind == Kind::Tag;) {
      appendHead(out_, Kind::Tag, value.argument);
      uint64_t content = value.body;
      if (value.argument == tag::kNamedObject) {
        appendHead(out_, Kind::Array, 2);
        content = transcode(resolver, {resolver.resolve({content}).body}, out_);
      }
      value = resolver.resolve({content});
    }
  }

  void writeHead(const Part& part, const Value& container, const std::vector<Change>& changes) {
    if (container.indefinite) return out_.push(initialByte(container.kind, 31));
    const uint64_t count = countAfter(countChildren(part.enter().resolver(), container), changes);
    const std::optional<CellType> cell = cellTypeOf(container.cellTag);
    appendHead(out_, cell ? Kind::Bytes : container.kind, cell ? count * cell->width : count);
  }

  void writeEntries(const Part& part, const Value& container, const std::vector<Change>& changes) {
    Navigator& navigator = part.enter();
    auto change = changes.begin();
    const auto insertUpTo = [&](uint64_t offset) {
      for (;
           change != changes.end() && change->type == Change::Type::Insert && change->at <= offset;
           ++change) {
        out_.append(change->key);
        writeValue(container, change->part);
      }
    };

    for (Children entries(navigator.resolver(), container); entries.next();) {
      const uint64_t start = entries.offset();
      insertUpTo(start);
      part.enter();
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
        else writeValue(container, change->part);
        ++change;
        entries.pass(navigator.end(stored));
      } else if (stored.cellTag != 0) {
        entries.skipValue();
        navigator.resolver().reader().appendTo(out_, {start, entries.offset()});
      } else {
        entries.pass(transcode(navigator.resolver(), stored, out_));
      }
      checkSize(part);
    }
    insertUpTo(UINT64_MAX);
    if (change != changes.end())
      fail(code::kBadIndex, "the index does not match the entries of a container", container.head);
  }

  void writeValue(const Value& container, const Part& part) {
    if (const std::optional<CellType> cell = cellTypeOf(container.cellTag))
      flattenCell(part, *cell, out_);
    else write(part);
  }

  const Limits& limits_;
  Buffer& out_;
  size_t start_;
  uint32_t depth_ = 0;
};

}  // namespace

void flatten(const Part& part, const Limits& limits, Buffer& out) {
  Flattener(limits, out).write(part);
}

void flattenCell(const Part& part, CellType type, Buffer& out) {
  if (appendCell(out, part.enter().resolver().resolve(part.place), type)) return;
  throw Error(code::kBadPatch, "a typed array of " + nameOf(type) +
                                   " cannot hold the value exactly; replace the whole array");
}

}  // namespace cborseek
