#pragma once

#include <vector>

#include "base/progress.hpp"
#include "formats/cbson/arrays.hpp"

namespace cborseek::cbson {

// Where concatenated documents are, as far as a walk over their sizes has had to go.
class Documents {
 public:
  explicit Documents(std::shared_ptr<const Source> source);

  // The same documents in a source that has grown.
  Documents continuedIn(std::shared_ptr<const Source> source) const;

  Reader& reader() { return in_; }
  Arrays& arrays() { return arrays_; }

  // Returns a document, or nothing past the last one. If damage hides the document, throws that
  // damage.
  std::optional<Element> at(uint64_t position);

  // Walks what is left. It does not throw the damage that it finds.
  void scan(Progress* progress = nullptr);
  // These three describe what has been walked.
  uint64_t count() const { return count_; }
  uint64_t end() const { return end_; }
  const std::optional<Error>& damage() const { return damage_; }

 private:
  static constexpr uint64_t kStride = 16;

  bool scanOne();

  std::shared_ptr<const Source> source_;
  Reader in_;
  Arrays arrays_;
  // The offset of every `kStride`th document.
  std::vector<uint64_t> anchors_;
  uint64_t count_ = 0;
  uint64_t end_ = 0;
  std::optional<Error> damage_;
  // The last document found, from which the next is one step.
  uint64_t lastPosition_ = 0;
  uint64_t lastOffset_ = 0;
};

}  // namespace cborseek::cbson
