#pragma once

#include <functional>
#include <mutex>

#include "cbor/resolve/dictionary.hpp"
#include "cbor/resolve/references.hpp"

namespace cborseek {

// What the resolvers of one source have learned about it, so that threads share a scan's result.
class Definitions {
 public:
  explicit Definitions(Dictionary dictionary = Dictionary()) : dictionary_(std::move(dictionary)) {}

  // Accepts the references that a frame lists for an item, without scanning the item.
  void assume(uint64_t item, References references);

  // Scans the item unless its references are known, or if `needScan` and they were only assumed.
  std::shared_ptr<const References> references(Reader& in, uint64_t item, bool needScan);

  // What record tag `id` means at `at`. Scans up to there unless that has been done.
  Dictionary::Meaning record(Reader& in, uint64_t id, uint64_t at);

  // Keeps `record` from scanning ahead past `end()`, into a tail that an appender may replace.
  void boundBy(std::function<uint64_t()> end) { bound_ = std::move(end); }

  // For the owner of a stream or a writer, who feeds it while no resolver runs.
  Dictionary& dictionary() { return dictionary_; }
  Dictionary copyDictionary();

 private:
  std::mutex mutex_;
  uint64_t item_ = 0;
  std::shared_ptr<const References> references_;
  Dictionary dictionary_;
  std::function<uint64_t()> bound_;
};

}  // namespace cborseek
