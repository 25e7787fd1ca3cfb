#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.hpp"

namespace cborseek::json {

// What becomes of a line that cannot be converted.
enum class BadLines : uint8_t { Refuse, Skip, KeepAsText };

// The lines that did not simply become a record each.
struct Tally {
  uint64_t skipped = 0;
  // Nothing if this conversion keeps no line as text.
  std::optional<uint64_t> keptAsText{};
  // Those that were added to the record before them.
  uint64_t joined = 0;
  // Those in which U+FFFD stands for bytes that are not UTF-8.
  uint64_t replaced = 0;

  bool operator==(const Tally&) const = default;
};

// Turns text into a CBOR sequence. It holds one chunk and one record, takes linear time, and gives
// the same records however the chunks fall. Once it has thrown, only `takeReady` is of use.
class TextConverter {
 public:
  virtual ~TextConverter() = default;

  virtual void push(ByteView chunk) = 0;
  virtual void end() = 0;
  // Ends input that was cut off on purpose. A partial record is skipped or kept as text.
  virtual void cut() = 0;
  // Says that the input has gone quiet, so that no record should wait for what may follow it.
  virtual void pause() {}

  // Gives `use` the bytes and the number of the records that are ready, and forgets them.
  template <class Use>
  void takeReady(Use use) {
    use(ready_.view(), std::exchange(readyCount_, 0));
    ready_.clear();
  }

  virtual Tally tally() const = 0;
  // What was wrong with the first lines that were skipped.
  const std::vector<std::string>& problems() const { return problems_; }

 protected:
  // The caller appends so many records to the result.
  Buffer& addRecords(uint64_t count = 1) {
    readyCount_ += count;
    return ready_;
  }
  void noteProblem(std::string problem) {
    if (problems_.size() < kMaxProblems) problems_.push_back(std::move(problem));
  }

 private:
  static constexpr size_t kMaxProblems = 10;

  Buffer ready_;
  uint64_t readyCount_ = 0;
  std::vector<std::string> problems_;
};

}  // namespace cborseek::json
