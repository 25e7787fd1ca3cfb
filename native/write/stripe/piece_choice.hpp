#pragma once

#include <functional>

#include "index/stripe/head.hpp"

namespace cborseek {

struct BuiltStripe {
  StripeHead head;
  // The pieces' bytes, in the order in which the head lists them.
  Buffer pieces;
};

// Chooses among the pieces that a stripe could have, by what each is worth for its size.
class PieceChoice {
 public:
  // The worth of a piece that is kept whatever its size, and of one that is preferred if it fits.
  static constexpr double kRequired = std::numeric_limits<double>::infinity();
  static constexpr double kFirst = 1e9;

  struct Offer {
    PieceKind kind;
    std::string path;
    double worth;
    uint64_t size;
    // Appends the piece, and returns its hash.
    std::function<uint64_t(Buffer&)> pack;
  };

  void offer(Offer offer) { offers_.push_back(std::move(offer)); }
  void offer(PieceKind kind, std::string_view path, double worth, Buffer bytes);

  // `head` has the blocks and the paths. Those and the pieces that are not required take at most
  // `budget` bytes. It leaves out paths that `isNeeded` does not want, if they are too many.
  BuiltStripe choose(StripeHead head, uint64_t budget, bool (*isNeeded)(std::string_view)) &&;

 private:
  std::vector<Offer> offers_;
};

}  // namespace cborseek
