#include "query/pattern.hpp"

#include <re2/re2.h>

#include "base/error.hpp"
#include "cbor/wire/utf8.hpp"

namespace cborseek {
namespace {

std::unique_ptr<const RE2> compile(const std::string& source) {
  constexpr int64_t kMostMemory = int64_t{32} << 20;
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(kMostMemory);
  return std::make_unique<RE2>(source, options);
}

void requireCompiled(const RE2& program) {
  if (program.ok()) return;
  throw Error(code::kLimit, program.error_code() == RE2::ErrorRepeatSize
                                ? "a pattern may repeat a part at most 1,000 times, in all"
                                : "the pattern is too large to compile in 32 MiB");
}

re2::StringPiece pieceOf(ByteView text) {
  return {reinterpret_cast<const char*>(text.data()), text.size()};
}

Buffer respelled(ByteView text, unsigned spellings) {
  Buffer out;
  for (size_t at = 0; at < text.size();) {
    const utf8::Character next = utf8::decode(text.subspan(at));
    const char32_t c = next.value;
    at += next.size;
    if (c > 0xffff && (spellings & Pattern::CodeUnits) != 0) {
      utf8::append(out, 0xd7c0 + (c >> 10));
      utf8::append(out, 0xdc00 + (c & 0x3ff));
    } else if ((c == 0x17f || c == 0x212a) && (spellings & Pattern::AsciiFolds) != 0) {
      out.push(c == 0x17f ? 's' : 'k');
    } else if ((c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029) &&
               (spellings & Pattern::LineEnds) != 0) {
      out.push('\n');
      utf8::append(out, c);
      out.push('\n');
    } else {
      utf8::append(out, c);
    }
  }
  return out;
}

}  // namespace

Pattern::Pattern(const std::string& source, unsigned spellings, std::string wideSource)
    : program_(compile(source)), spellings_(spellings), wideSource_(std::move(wideSource)) {
  requireCompiled(*program_);
}

Pattern::~Pattern() = default;

bool Pattern::matches(ByteView text) const {
  const auto isTooLong = [&](const std::string& needle) { return needle.size() > text.size(); };
  if (!needles.empty() && std::ranges::all_of(needles, isTooLong)) return false;
  const bool isAscii = utf8::isAscii(text);
  const bool isWide = !isAscii && !wideSource_.empty();
  if (isWide) std::call_once(wideCompiled_, [&] { wideProgram_ = compile(wideSource_); });
  const RE2& program = isWide ? *wideProgram_ : *program_;
  requireCompiled(program);
  const auto search = [&](ByteView seen) {
    return program.Match(pieceOf(seen), 0, seen.size(), RE2::UNANCHORED, nullptr, 0);
  };
  const bool hasLines =
      (spellings_ & LineEnds) != 0 && asText(text).find_first_of("\r\n") != std::string_view::npos;
  return isAscii && !hasLines ? search(text) : search(respelled(text, spellings_).view());
}

std::vector<Span> Pattern::find(ByteView text, size_t most) const {
  std::vector<Span> spans;
  std::array<re2::StringPiece, 2> groups;
  const re2::StringPiece whole = pieceOf(text);
  for (size_t at = 0; spans.size() < most && at < text.size();) {
    if (!program_->Match(whole, at, text.size(), RE2::UNANCHORED, groups.data(), 2) ||
        groups[1].empty())
      break;
    const auto begin = static_cast<size_t>(groups[1].data() - whole.data());
    spans.push_back({begin, at = begin + groups[1].size()});
  }
  return spans;
}

}  // namespace cborseek
