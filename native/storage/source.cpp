#include "storage/source.hpp"

#include "base/error.hpp"

namespace cborseek {

Window MemorySource::window(Span span) const {
  if (span.begin < origin_) fail(code::kTruncated, "these bytes are no longer held", span.begin);
  return {bytes_, origin_, nullptr};
}

}  // namespace cborseek
