#pragma once

#include "formats/cbson/to_cbor.hpp"

namespace cborseek::cbson {

// Converts documents that arrive in chunks to the items of a log. An error ends its use.
class Importer {
 public:
  Importer(const Limits& limits, bool skipInvalid)
      : conversion_{.limits = limits}, skipInvalid_(skipInvalid) {}

  void push(Codec& codec, ByteView chunk);
  // A partial last document is an error, unless the input was `cut` on purpose or it may be
  // skipped.
  void end(bool cut);

  // Lends `take(ByteView, count)` the items since the last call, also after an error.
  template <class Take>
  void takeReady(Take take) {
    take(items_.view(), std::exchange(ready_, 0));
    items_.clear();
  }

  uint64_t skipped() const { return skipped_; }
  // What was wrong with the first few skipped documents.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  bool hasWholeDocument(Reader& in, uint64_t offset) const;
  void convert(Codec& codec, Reader& in, const Element& document);
  void skip(const Error& error);

  Conversion conversion_;
  bool skipInvalid_;
  // The input from `offset_` on, which starts with document `position_`.
  Buffer pending_;
  uint64_t offset_ = 0;
  uint64_t position_ = 0;
  Buffer items_;
  uint64_t ready_ = 0;
  uint64_t skipped_ = 0;
  std::vector<std::string> problems_;
};

}  // namespace cborseek::cbson
