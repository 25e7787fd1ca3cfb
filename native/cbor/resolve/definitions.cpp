#include "cbor/resolve/definitions.hpp"

namespace cborseek {

void Definitions::assume(uint64_t item, References references) {
  const std::scoped_lock lock(mutex_);
  item_ = item;
  references_ = std::make_shared<const References>(std::move(references));
}

std::shared_ptr<const References> Definitions::references(Reader& in, uint64_t item,
                                                          bool needScan) {
  std::unique_lock lock(mutex_);
  if (references_ && item_ == item && (references_->scanned() || !needScan)) return references_;

  // Threads that read different items of a log must not wait for each other.
  lock.unlock();
  auto scanned = std::make_shared<const References>(in, item);
  lock.lock();
  item_ = item;
  references_ = scanned;
  return scanned;
}

Dictionary::Meaning Definitions::record(Reader& in, uint64_t id, uint64_t at) {
  constexpr uint64_t kScanAhead = uint64_t{256} << 10;
  const std::scoped_lock lock(mutex_);
  if (dictionary_.scanned() <= at) {
    const uint64_t end = bound_ ? std::max(bound_(), at + 1) : in.end();
    try {
      dictionary_.scanTo(in, std::min(at + kScanAhead, end));
    } catch (const Error&) {
      // A torn or damaged item further on is no concern of this record.
      if (dictionary_.scanned() < at) throw;
    }
  }
  if (auto meaning = dictionary_.find(id, at)) return *meaning;
  throw Error(
      code::kUnknownName,
      "record id " + std::to_string(id) +
          " has no definition before it; cbor-x's `structures` option keeps those outside the data",
      at);
}

Dictionary Definitions::copyDictionary() {
  const std::scoped_lock lock(mutex_);
  return dictionary_;
}

}  // namespace cborseek
