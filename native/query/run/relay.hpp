#pragma once

#include "query/feeder.hpp"

namespace cborseek {

// Feeds a sink the rows that a limit or an order has let through, as if they were the records of a
// log. So any sink can follow those stages, on all threads.
class Relay {
 public:
  // `sink` and `watch` must outlive the relay.
  Relay(Sink& sink, Watch& watch, Workers workers)
      : sink_(sink), watch_(watch), workers_(std::move(workers)), layouts_(workers_.threads) {}

  // The limits that apply to the records.
  Limits limits;
  std::vector<uint64_t> structuralTags;

  // Feeds the pieces that `pieceAt` gives on any thread, and returns the sink's rows. Those before
  // a failure count, and it is left in `failure`.
  Round feed(size_t pieces, const std::function<Rows(size_t)>& pieceAt,
             std::exception_ptr& failure);

 private:
  struct Seat {
    std::unique_ptr<Sink::Intake> intake;
    Watch watch;
  };

  void feedPiece(const Rows& rows, Turn turn, Seat& seat, Layouts& layouts) const;

  Sink& sink_;
  Watch& watch_;
  const Workers workers_;
  // By seat.
  std::vector<std::unique_ptr<Layouts>> layouts_;
  uint64_t pieces_ = 0;
};

}  // namespace cborseek
