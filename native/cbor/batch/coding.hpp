// A stored column numbers its values, so work on a value need be done only once.
#pragma once

#include <atomic>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "base/compiler.hpp"

namespace cborseek {

// Rows with the same code have the same cell.
using ValueCode = uint16_t;
inline constexpr ValueCode kNoCode = UINT16_MAX;

// One numbering of values.
struct Coding {
  static uint64_t newId() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
  }

  // The id is 0 for a vector that has no codes, and otherwise unique in the process.
  uint64_t id = 0;
  // Every code is below this, or is `kNoCode`.
  size_t size = 0;
  // What the cells of arrays refer to.
  ByteView window{};
};

// What has been worked out for each code.
template <class Fact>
class CodeMemo {
 public:
  // By `slotOf` a code, which is 0 for `kNoCode`. Each is `Fact()` until it is set.
  Fact* of(const Coding& coding) {
    if (std::exchange(id_, coding.id) != coding.id) facts_.assign(coding.size + 1, Fact());
    return facts_.data();
  }
  static CBORSEEK_INLINE size_t slotOf(ValueCode code) { return static_cast<ValueCode>(code + 1); }

 private:
  uint64_t id_ = 0;
  std::vector<Fact> facts_;
};

}  // namespace cborseek
