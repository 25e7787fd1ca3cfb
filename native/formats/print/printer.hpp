#pragma once

#include "formats/print/record_writer.hpp"

namespace cborseek::print {

// Prints records that come one at a time, from any source, into one buffer. A table, and CSV that
// has not been given its columns, hold the first records back until there are enough to go by.
class Printer {
 public:
  explicit Printer(PrintOptions options);
  Printer(const Printer&) = delete;
  Printer& operator=(const Printer&) = delete;
  ~Printer() = default;

  // Returns the offset after the record. If it throws, nothing of the record is in the output.
  uint64_t print(Resolver& resolver, Place record);
  // Like `print`, for an item of a sequence in memory.
  uint64_t printItem(Resolver& resolver, uint64_t item) {
    return isSettled_ ? writer_->printItem(resolver, item) : print(resolver, {item});
  }
  // Settles the columns, if there are any yet, and prints the header and the rows that were held.
  void flush();
  // Forgets all that has not been taken, when its source proves to have changed.
  void discard();

  // Whether `records` more records would all be held back.
  bool wouldHold(uint64_t records) const;
  // Whether records may yet add columns to CSV.
  bool canLearn() const {
    return options_.format == Format::Csv && options_.flattens && !isSettled_;
  }
  // While it is set, records only add columns.
  bool isLearning = false;
  // Adds columns that were found elsewhere.
  void addColumns(const std::vector<std::string>& names);
  const std::vector<std::string>& columns() const { return options_.columns; }

  // The caller takes what is here, and clears it.
  Buffer& output() { return out_; }
  const Losses& losses();

 private:
  uint64_t hold(Resolver& resolver, Place record);
  void learn(Resolver& resolver, Place record);
  void addLearntColumns();

  PrintOptions options_;
  Buffer out_;
  // For a grid that is not settled, it has no columns and writes to `discarded_`. It then finds
  // what is wrong with a record while the place is still known.
  std::optional<RecordWriter> writer_;
  Buffer discarded_;
  Losses losses_;
  bool isSettled_;
  Profile profile_{Grid::kScope};
  uint64_t learnt_ = 0;
  // Records that stand alone.
  Buffer held_;
  uint64_t heldRows_ = 0;
};

}  // namespace cborseek::print
