#pragma once

#include "query/sink.hpp"
#include "query/watch.hpp"

namespace cborseek {

// Hands batches of one source to a sink's intake, with the vectors that it wants. One per thread.
class Feeder {
 public:
  // The arguments must outlive the feeder.
  Feeder(Resolver& resolver, Layouts& layouts, const Batch::Home& home, const FieldSet& wanted,
         Watch& watch)
      : resolver_(resolver), batch_(layouts, home), wanted_(batch_, wanted), watch_(watch) {
    // A dictionary's ids, which layouts compare, mean something else in each source.
    layouts.renumber();
  }

  Batch& batch() { return batch_; }
  const Batch& batch() const { return batch_; }

  // Feeds the selected rows of the batch. Returns the row after which the intake stopped.
  std::optional<Row> feed(Sink::Intake& intake);
  // Feeds records in this order. Returns how many it fed, if the intake stopped.
  std::optional<size_t> feed(std::span<const Pick> picks, Sink::Intake& intake);

 private:
  Resolver& resolver_;
  Batch batch_;
  Vectors wanted_;
  Watch& watch_;
};

}  // namespace cborseek
