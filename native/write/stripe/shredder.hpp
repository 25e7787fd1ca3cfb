#pragma once

#include <deque>

#include "index/stripe/head.hpp"
#include "write/stripe/field_values.hpp"
#include "write/stripe/type_counter.hpp"

namespace cborseek {

// The records of one block, in memory.
struct LoadedBlock {
  // The number of zeros after the records, since cells and layouts read past a value's end.
  static constexpr size_t kSlack = 4 * Cell::kSlack;

  // The block's index within its stripe.
  size_t number;
  // The records and the slack, and the offset of the first.
  ByteView window;
  uint64_t origin;
  // A resolver over the bytes of `window`, which uses the log's offsets.
  Resolver& resolver;
};

// Takes records apart into the values at each run of keys, and makes their profile.
class Shredder {
 public:
  struct Path {
    // Where a value is in its block.
    struct Spot {
      enum class Shape : uint8_t { Leaf, Map, EmptyMap };

      uint32_t offset;
      Row row;
      Shape shape;
    };

    ProfileNode& node;
    std::string text;
    // Whether a query can name it by that text, and whether it can name any path within it.
    bool isListed;
    bool isTextual;
    unsigned depth;
    // Null unless it is listed, and its values are still worth keeping.
    std::unique_ptr<FieldValues> values{};
    // Whether it has keys within it that are in no path.
    bool isOpen = false;
    // A bit for each block in which one of those may be a value of a listed path.
    uint64_t hiding = 0;

    std::vector<Spot> spots{};
    TypeCounter types{};
    std::map<std::string, Path*, std::less<>> members{};
    uint64_t lastRecord = 0;
  };

  // A dictionary of anything but ids is given up if it would pass `mostEntryBytes`.
  explicit Shredder(uint64_t mostEntryBytes);

  // Whether a key at the start of a path bears on a record's time, level or message.
  static bool bearsOnRole(std::string_view path);

  // Records are added in order. `fit` is null or of `layouts`, which are always the same.
  void add(const LoadedBlock& block, Row row, uint64_t offset, const Layouts& layouts,
           const Layouts::Fit* fit);
  void endBlock(const LoadedBlock& block);
  // Says that a block has a record which cannot be taken apart.
  void markOdd(size_t block);

  // All paths. The first stands for the whole record.
  std::deque<Path>& paths() { return paths_; }
  // A bit for each block that has a record which it could not take apart.
  uint64_t oddBlocks() const { return oddBlocks_; }
  // Like `oddBlocks`, plus the blocks in which a value of this path may be hidden.
  uint64_t spoiledFor(const Path& path) const;
  // Returns the profile, or null if it may differ from the one that a scan would make.
  Profile* profile() { return isExact_ ? &profile_ : nullptr; }

 private:
  using Shape = Path::Spot::Shape;

  // Where a value is in all records of a layout.
  struct Slot {
    Path* path;
    Layouts::Spot spot;
    Shape shape;
  };

  // What is noted of a record, for the others of its layout.
  struct Study {
    const Layouts& layouts;
    const Layouts::Fit& fit;
    std::vector<Slot> slots{};
    bool isRepeatable = true;
  };

  uint64_t walk(const LoadedBlock& block, Path& path, uint64_t offset, Study* study);
  uint64_t walkEntries(const LoadedBlock& block, Path& path, const Value& map, Study* study);
  Path* memberOf(Path& path, Key key, uint64_t offset);
  void lose(const LoadedBlock& block, Path& path, Key key, uint64_t offset);
  bool isHopeless(const FieldValues& values) const;
  void take(const LoadedBlock& block, Path& path);
  void takeSlowly(const LoadedBlock& block, Path& path, Path::Spot spot, const PlainValue& value,
                  bool isCounted);

  const uint64_t mostEntryBytes_;
  Profile profile_{kStoredScope};
  bool isExact_ = true;
  std::deque<Path> paths_;
  uint64_t oddBlocks_ = 0;

  const FieldSet none_;
  FieldReader reader_{none_};
  LayoutMemo<std::vector<Slot>> slots_;
  // The offset of each record of the block, and the number of the current one among all.
  std::vector<uint64_t> starts_;
  uint64_t record_ = 0;
  Row row_ = 0;
};

}  // namespace cborseek
