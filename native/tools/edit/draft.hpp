#pragma once

#include <deque>

#include "tools/edit/operation.hpp"
#include "tools/edit/piece.hpp"

namespace cborseek {

struct EditOptions : OpenOptions {
  // For new keys, in a map whose stored keys are in both orders.
  KeySort preferredSort = KeySort::Bytewise;
};

// A document or a log with RFC 6902 patches laid over it. An operation reads only the containers on
// its path, and copies nothing but its own value, so its cost does not grow with those before it.
class Draft {
 public:
  // A document is the first item of `file`.
  Draft(std::shared_ptr<const Snapshot> file, FileKind kind, KeySort preferredSort);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() = default;

  // Applies the array of operations at `patch`, wholly or not at all.
  void apply(Resolver& resolver, Place patch);
  // Takes back the last patch.
  void revert();

  // `steps` is a CBOR sequence of keys in normal form, as a cursor follows them.
  std::optional<Piece> find(ByteView steps) const;

  const Snapshot& file() const { return *file_; }
  const Limits& limits() const { return file_->options().limits; }
  bool isLog() const { return isLog_; }
  // The edited root. For a log, only its `edits` are meaningful.
  const Piece& root() const { return root_; }
  // The document as it is stored.
  Piece storedRoot() const { return {origin_, file_->data().begin, {file_->data().begin}}; }

 private:
  static constexpr uint64_t kLeastGarbage = uint64_t{8} << 20;

  // Where a pointer that is not empty leads. There need be no entry.
  struct Slot {
    Piece container;
    Buffer encodedKey;

    Edits* operator->() const { return container.edits; }
    Key key() const { return Key(encodedKey.view()); }
  };

  void dropGarbage();
  void run(Operation& operation);
  Piece adopt(Buffer value);
  Piece copyOf(const Piece& piece);
  Piece valueAt(const Path& pointer);
  Piece takeFrom(const Path& pointer);
  void putAt(const Path& pointer, const Piece& piece, bool replacing);
  Slot slotAt(const Path& pointer);
  Piece opened(Piece piece, const Path& pointer, size_t segment);
  static Piece require(const Slot& slot, const Path& pointer, size_t segment);
  void setRoot(const Piece& piece);

  std::shared_ptr<const Snapshot> file_;
  bool isLog_;
  KeySort preferredSort_;
  std::deque<Origin> origins_;
  std::vector<std::unique_ptr<Edits>> edits_;
  Origin* origin_;
  Piece root_;
  // What copies have added to the document, or may have.
  uint64_t copiedBytes_ = 0;
  // What patches have brought or copied since the garbage was last dropped, and how much may be.
  uint64_t adoptedBytes_ = 0;
  uint64_t mostAdopted_ = kLeastGarbage;
  Undo undo_;
};

}  // namespace cborseek
