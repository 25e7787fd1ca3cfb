#include "read/tape/tape.hpp"

#include "cbor/wire/utf8.hpp"

namespace cborseek {

bool Tape::wideText(ByteView text) {
  const size_t begin = wide_.size();
  const bool valid = utf8::appendAsUtf16(wide_, text);
  addText(Op::Wide, openWide_, {begin, wide_.size()}, (wide_.size() - begin) / 2);
  return valid;
}

void Tape::startPart(Op slice, size_t& open, Span text, size_t length) {
  // JavaScript takes the next part when a slice overruns the last, which an empty one never does.
  if (length == 0) return op(slice);
  const bool whole = text.size() > kPartSize;
  open = whole ? kNone : parts_.size();
  // Filled in place: a copy would wait for the stores that made it.
  Part& part = parts_.emplace_back();
  part.type = slice == Op::Narrow ? Part::Type::Narrow : Part::Type::Wide;
  part.span.begin = text.begin;
  part.span.end = text.end;
  if (whole) op(Op::Part);
  else op(slice, length);
}

void Tape::bytes(ByteView bytes) {
  op(Op::Bytes);
  word(static_cast<uint32_t>(bytes.size()));
  words_.append(bytes);
  while (words_.size() % sizeof(uint32_t) != 0) words_.push(0);
}

void Tape::sourceBytes(Span span) {
  parts_.push_back({Part::Type::SourceBytes, span});
  op(Op::Part);
}

}  // namespace cborseek
