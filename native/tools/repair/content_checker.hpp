#pragma once

#include <array>

#include "cbor/wire/tags.hpp"
#include "tools/repair/subject.hpp"

namespace cborseek::repair {

// Checks what skipping leaves unchecked and decoding would refuse: text, references, shapes, record
// ids and the content of the tags that we interpret. It looks only at a skipper's suspects, so it
// never recurses, and an ordinary record costs it nothing. It is given a file's items in order.
class ContentChecker {
 public:
  ContentChecker(const Subject& file, const Source& source);

  // Throws the first fault of a well-formed item, given what inspecting it found.
  void check(Span item, const Suspects& suspects) {
    if (suspects.offsets().empty()) [[likely]]
      return;
    if (suspects.full()) inspect(item.begin);
    else checkEach(item.begin, suspects);
  }
  // Checks an item of any size, and that it is well-formed. Returns the offset after it.
  uint64_t inspect(uint64_t item);
  // As `Skipper::advance` within an item, but it throws the first fault in what it passes.
  bool advance(uint64_t item, Skipper& skipper, uint64_t stop);

  // Goes on in a joined log, whose frame has this dictionary. No earlier definition holds there.
  void enterLog(Dictionary stated);
  // Goes on after bytes that are lost. The frame's dictionary stands in for what they defined.
  void bridge(Span lost);
  // Like `bridge`, for an item that `check` refused, if the item defined anything and the frame's
  // dictionary can replace it.
  void mend(Span item) {
    if (definedUpTo_ > item.begin && !stated_.empty()) bridge(item);
  }
  // No item before `offset` will be checked or resolved again.
  void release(uint64_t offset) { definitions_.dictionary().forgetHistoryBefore(offset); }

  // Returns a resolver that knows the definitions in the items checked so far.
  Resolver& resolver() { return resolver_; }
  Definitions& definitions() { return definitions_; }
  // The items from this offset on may use record ids.
  uint64_t recordsFrom() const { return recordsFrom_; }

 private:
  void checkEach(uint64_t item, const Suspects& suspects);
  void checkText(Span text);
  void checkTag(uint64_t item, uint64_t offset, const Head& tag);
  Value resolve(uint64_t item, uint64_t offset);
  void checkRecord(uint64_t item, uint64_t offset, const Head& tag);
  void takeDefinitions(uint64_t item, uint64_t offset, const Head& tag);
  void checkRows(const Value& rows);

  bool allowInvalidUtf8_;
  Reader in_;
  Suspects found_;
  Dictionary stated_;
  Definitions definitions_;
  Resolver resolver_;
  uint64_t recordsFrom_ = UINT64_MAX;
  // The definitions before this offset have been taken.
  uint64_t definedUpTo_ = 0;
  // By record id: one more than the number of its keys, once those have been checked. Otherwise 0.
  std::array<uint64_t, tag::kRecordIds> checkedKeys_{};
  // The last shaped array that was checked, and those around it.
  std::vector<Span> openRows_;
};

}  // namespace cborseek::repair
