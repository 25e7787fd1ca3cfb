#pragma once

#include "cbor/batch/vectors.hpp"
#include "read/stripes.hpp"

namespace cborseek {

// Compares one piece of a stripe with its records, which it is shown in order.
class PieceCheck {
 public:
  virtual ~PieceCheck() = default;

  // Creates a check, and adds the field that it needs to `fields`. Returns null if the bytes are
  // not a valid piece of this kind.
  static std::unique_ptr<PieceCheck> of(const StripeHead& head, const StripePiece& piece,
                                        Buffer bytes, FieldSet& fields);

  // Takes all the rows of a batch, which count from record `first` of a block.
  virtual void add(Vectors& records, size_t block, size_t first) = 0;
  virtual void endBlock(size_t /*block*/) {}
  virtual void endStripe() {}

  bool isSound() const { return isSound_; }

 protected:
  void require(bool holds) { isSound_ = isSound_ && holds; }

 private:
  bool isSound_ = true;
};

}  // namespace cborseek
