#pragma once

#include "tools/edit/run_list.hpp"

namespace cborseek {

// The edits of an array in any arrangement, or of a log's items.
class ArrayEdits final : public Edits {
 public:
  explicit ArrayEdits(const Piece& array);
  // Throws unless every byte of the log's data belongs to a whole item.
  explicit ArrayEdits(Origin& log);

  Buffer keyFor(const Path& pointer, size_t segment) override;
  std::optional<Piece> find(Key key) override;
  void set(Key key, const Piece& piece, Undo& undo) override;
  void remove(Key key, Undo& undo) override;
  void add(Key key, const Piece& piece, Undo& undo) override;
  std::vector<Change> changes() override;

 private:
  Piece stored(uint64_t position) const;
  uint64_t offsetOf(uint64_t position) const;
  Run take(uint64_t position, Undo& undo);
  void insert(uint64_t position, const Run& element, Undo& undo);

  Piece self_;
  bool isLog_ = false;
  uint64_t storedCount_;
  RunList elements_;
};

}  // namespace cborseek
