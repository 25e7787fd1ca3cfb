#pragma once

#include "cbor/batch/batch.hpp"
#include "cbor/batch/cell.hpp"

namespace cborseek::print {

// What all the records of a layout print alike, with a hole for each value. It is cut from the
// general output for one of them, so the two cannot disagree.
class Stencil {
 public:
  // A value of a map that is no map itself, and the text that it was printed as.
  struct Mark {
    uint64_t offset;
    // How many maps it is within.
    uint32_t depth;
    Span text;
    // The value's column, if the output is a grid.
    uint32_t column = 0;
  };

  Stencil() = default;
  // `output` has the record's line from `start` on. `marks` are in its order.
  Stencil(ByteView output, size_t start, std::span<const Mark> marks, const Batch::Record& record) {
    const auto keep = [&](size_t end) {
      between_.append(output.subspan(start, end - start));
      return static_cast<uint32_t>(end - start);
    };
    for (const Mark& mark : marks) {
      holes_.push_back({keep(mark.text.begin), mark.depth, mark.column,
                        record.fit->spotOf(mark.offset - record.offset)});
      start = mark.text.end;
    }
    last_ = keep(output.size());
    std::memset(between_.extend(kCopied), 0, kCopied);
  }

  // Prints a record of the layout. `quick(cell, column)` returns whether it has printed a value,
  // and `general(place, column)` prints any other.
  template <class Quick, class General>
  CBORSEEK_INLINE void fill(Buffer& out, Batch& batch, Row row, Quick quick,
                            General general) const {
    const Batch::Record& record = batch[row];
    const ByteView window = batch.window().bytes;
    const size_t start = record.offset - batch.window().begin;
    const uint8_t* text = between_.data();
    for (const Hole& hole : holes_) {
      text = copy(out, text, hole.before);
      const size_t at = record.fit->offsetOf(hole.spot);
      if (!quick(Cell::of(window, start + at), hole.column))
        atDepth(batch.resolver(), hole.depth, record.offset,
                [&] { general(Place{record.offset + at}, hole.column); });
    }
    copy(out, text, last_);
  }

 private:
  // Short text is copied with no branch on its length.
  static constexpr size_t kCopied = 32;

  struct Hole {
    // The bytes of the text between the last hole and this one.
    uint32_t before;
    uint32_t depth;
    uint32_t column;
    Layouts::Spot spot;
  };

  CBORSEEK_INLINE static const uint8_t* copy(Buffer& out, const uint8_t* text, size_t size) {
    uint8_t* to = out.room(size + kCopied);
    if (size <= kCopied) std::memcpy(to, text, kCopied);
    else std::memcpy(to, text, size);
    out.commit(size);
    return text + size;
  }

  // So that `maxDepth` counts the maps around a value.
  template <class Write>
  static void atDepth(Resolver& resolver, uint32_t depth, uint64_t offset, const Write& write) {
    if (depth == 0) return write();
    const Resolver::Level level(resolver, offset);
    atDepth(resolver, depth - 1, offset, write);
  }

  Buffer between_;
  std::vector<Hole> holes_;
  uint32_t last_ = 0;
};

}  // namespace cborseek::print
