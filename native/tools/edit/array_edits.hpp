#pragma once

#include "tools/edit/run_list.hpp"

namespace cborseek {

// The edits of an array in any layout, or of a log's items.
class ArrayEdits final : public Edits {
 public:
  explicit ArrayEdits(const Part& array);
  // Throws unless every byte of the log's data belongs to a whole item.
  explicit ArrayEdits(Origin& log);

  Buffer keyFor(const Path& pointer, size_t segment) override;
  std::optional<Part> find(Key key) override;
  void set(Key key, const Part& part, Undo& undo) override;
  void remove(Key key, Undo& undo) override;
  void add(Key key, const Part& part, Undo& undo) override;
  std::vector<Change> changes() override;

 private:
  Part stored(uint64_t position) const;
  uint64_t offsetOf(uint64_t position) const;
  Run take(uint64_t position, Undo& undo);
  void insert(uint64_t position, const Run& element, Undo& undo);

  Part self_;
  bool isLog_ = false;
  uint64_t storedCount_;
  RunList elements_;
};

}  // namespace cborseek
