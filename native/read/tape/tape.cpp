#include "read/tape/tape.hpp"

#include "cbor/wire/utf8.hpp"

namespace cborseek {

Tape::Word Tape::body(Op op, std::initializer_list<uint64_t> header,
                      std::span<const Word> children) {
  const size_t first = reserve(header.size());
  for (size_t index = first; const uint64_t word : header) set(index++, word);
  words_.append(ByteView(reinterpret_cast<const uint8_t*>(children.data()), children.size_bytes()));
  return pack(op, first);
}

Tape::Word Tape::asciiText(ByteView text) {
  const size_t begin = narrow_.size();
  narrow_.append(text);
  return addText<Op::Narrow>({begin, narrow_.size()});
}

Tape::Word Tape::wideText(ByteView text, bool& valid) {
  const size_t begin = wide_.size();
  valid = utf8::appendAsUtf16(wide_, text);
  return addText<Op::Wide>({begin, wide_.size()});
}

Tape::Word Tape::startPart(Op slice, Span text) {
  const bool wide = slice == Op::Wide;
  const bool whole = text.size() > kPartSize;
  (wide ? openWide_ : openNarrow_) = whole ? kNone : parts_.size();
  // Filled in place: a copy would wait for the stores that made it.
  Part& part = parts_.emplace_back();
  part.type = wide ? Part::Type::Wide : Part::Type::Narrow;
  part.span.begin = text.begin;
  part.span.end = text.end;
  return whole ? pack(Op::Part) : pack(Op::Fresh, wide ? text.size() + 1 : 2 * text.size());
}

Tape::Word Tape::bytes(ByteView bytes) {
  const Word word = body(Op::Bytes, {bytes.size()});
  words_.append(bytes);
  while (words_.size() % sizeof(Word) != 0) words_.push(0);
  return word;
}

Tape::Word Tape::sourceBytes(Span span) {
  parts_.push_back({Part::Type::SourceBytes, span});
  return pack(Op::Part);
}

}  // namespace cborseek
