#include "formats/print/diagnostic.hpp"

#include <array>
#include <cmath>

#include "base/hex.hpp"
#include "cbor/value/printed.hpp"
#include "formats/print/text.hpp"

namespace cborseek::print {
namespace {

// Whether a binary float with these limits holds a finite number exactly.
bool holds(double number, int significantBits, int leastExponent, double most) {
  int exponent = 0;
  std::frexp(number, &exponent);
  const double units = std::ldexp(number, -std::max(exponent - significantBits, leastExponent));
  return std::abs(number) <= most && units == std::trunc(units);
}

unsigned shortestFloatWidth(double number) {
  if (!std::isfinite(number) || holds(number, 11, -24, 65504)) return 2;
  return holds(number, 24, -149, std::numeric_limits<float>::max()) ? 4 : 8;
}

// The NaN with no sign and no payload.
uint64_t quietNan(unsigned width) {
  return width == 2 ? 0x7e00 : width == 4 ? 0x7fc00000 : 0x7ff8000000000000;
}

class DiagnosticWriter {
 public:
  DiagnosticWriter(Buffer& out, ByteView item, Resolver& origin, uint64_t offset)
      : out_(out), source_(item), in_(source_), origin_(origin), originOffset_(offset) {}

  void item() {
    const Head head = readHead(in_, offset_);
    offset_ += head.size;
    switch (head.kind) {
      case Kind::Unsigned:
      case Kind::Negative:
        appendInteger(out_, head.argument, head.kind == Kind::Negative);
        return indicator(head);
      case Kind::Bytes:
      case Kind::Text: return head.indefinite ? chunks(head) : string(head);
      case Kind::Array: return container(head, '[', ']');
      case Kind::Map: return container(head, '{', '}');
      case Kind::Tag: return tagged(head);
      case Kind::Simple: return simpleValue(head.argument);
      case Kind::Float: return number(head);
    }
  }

 private:
  // `_0` to `_3` mark an argument of 1 to 8 bytes that could have been shorter.
  void indicator(const Head& head, unsigned shortest) {
    const unsigned width = head.size - 1U;
    if (width == shortest) return;
    out_.push('_');
    appendInteger(out_, static_cast<uint64_t>(std::countr_zero(width)));
  }
  void indicator(const Head& head) { indicator(head, argumentWidth(head.argument)); }

  void hex(std::string_view prefix, ByteView bytes) {
    out_.append(prefix);
    out_.push('\'');
    appendHex(out_, bytes);
    out_.push('\'');
  }

  void string(const Head& head) {
    const ByteView bytes = in_.read(offset_, head.argument);
    offset_ += head.argument;
    if (head.kind == Kind::Bytes) hex("h", bytes);
    else if (utf8::isValid(bytes)) appendQuoted(out_, bytes);
    // Bytes that follow a text string continue it.
    else hex("\"\" h", bytes);
    indicator(head);
  }

  void chunks(const Head& head) {
    if (in_.byte(offset_) != kBreak) return container(head, '(', ')');
    out_.append(head.kind == Kind::Text ? "\"\"_" : "''_");
    ++offset_;
  }

  void container(const Head& head, char open, char close) {
    const Resolver::Level level(origin_, originOffset_);
    out_.push(open);
    const size_t bare = out_.size();
    if (head.indefinite) out_.push('_');
    else indicator(head);
    if (out_.size() != bare) out_.push(' ');

    for (uint64_t i = 0; head.indefinite ? in_.byte(offset_) != kBreak : i < head.argument; ++i) {
      if (i != 0) out_.append(", ");
      item();
      if (head.kind != Kind::Map) continue;
      out_.append(": ");
      item();
    }
    if (head.indefinite) ++offset_;
    out_.push(close);
  }

  void tagged(const Head& head) {
    const Resolver::Level level(origin_, originOffset_);
    appendInteger(out_, head.argument);
    indicator(head);
    out_.push('(');
    item();
    out_.push(')');
  }

  void simpleValue(uint64_t value) {
    constexpr std::array kNames{"false", "true", "null", "undefined"};
    if (value - simple::kFalse < kNames.size()) return out_.append(kNames[value - simple::kFalse]);
    out_.append("simple(");
    appendInteger(out_, value);
    out_.push(')');
  }

  void number(const Head& head) {
    const unsigned width = head.size - 1U;
    const double number = widenFloat(head.argument, width);
    if (std::isnan(number) && head.argument != quietNan(width))
      return hex("float", in_.read(offset_ - width, width));
    appendFloat(out_, number);
    indicator(head, shortestFloatWidth(number));
  }

  Buffer& out_;
  MemorySource source_;
  Reader in_;
  Resolver& origin_;
  uint64_t originOffset_;
  uint64_t offset_ = 0;
};

}  // namespace

void appendDiagnostic(Buffer& out, ByteView item, Resolver& origin, uint64_t offset) {
  DiagnosticWriter(out, item, origin, offset).item();
}

}  // namespace cborseek::print
