#include "query/raw_search.hpp"

namespace cborseek {
namespace {

using Needles = std::vector<Needle>;

// Each needle takes a pass over the slice, which stays in the nearest cache meanwhile.
constexpr size_t kMostNeedles = 8;
constexpr size_t kSliceBytes = size_t{16} << 10;

size_t shortest(const Needles& needles) {
  const auto sizeOf = [](const Needle& needle) { return needle.text.size(); };
  return needles.empty() ? 0 : sizeOf(std::ranges::min(needles, {}, sizeOf));
}

// A record that meets the condition holds one of these. Nothing if there is no such list.
Needles needlesOf(const Condition& condition) {
  using Operator = Condition::Operator;
  Needles needles;
  if (condition.isDerived || condition.readsPrinted) return needles;
  switch (condition.op) {
    case Operator::And:
    case Operator::ElemMatch:
      for (const Condition& child : condition.children) {
        if (Needles own = needlesOf(child); shortest(own) > shortest(needles))
          needles = std::move(own);
      }
      break;
    case Operator::Or:
    case Operator::Search:
      for (const Condition& child : condition.children) {
        const Needles own = needlesOf(child);
        if (own.empty()) return {};
        needles.insert(needles.end(), own.begin(), own.end());
      }
      break;
    case Operator::In:
    case Operator::StartsWith:
    case Operator::Contains:
      for (const OwnedScalar& operand : condition.operands) {
        if (operand.type() != Scalar::Type::Text && operand.type() != Scalar::Type::Bytes)
          return {};
        needles.push_back({operand.bytes()});
      }
      break;
    case Operator::Matches:
      for (const std::string& text : condition.pattern->needles)
        needles.push_back({text, condition.pattern->foldsCase});
      break;
    case Operator::Not:
    case Operator::Exists:
    case Operator::Same:
    case Operator::Type:
    case Operator::Size:
    case Operator::Less:
    case Operator::LessOrEqual:
    case Operator::Greater:
    case Operator::GreaterOrEqual: break;
  }
  return needles.size() <= kMostNeedles && shortest(needles) != 0 ? needles : Needles();
}

// Whether chunks of a string and a break may follow. The byte that starts them is common in
// numbers.
bool mayBeChunks(Kind kind, ByteView bytes) {
  constexpr int kMostChecked = 16;
  for (int chunk = 0; chunk < kMostChecked && bytes.size() >= kMaxHeadSize; ++chunk) {
    if (bytes[0] == kBreak) return chunk != 0;
    if (bytes[0] < initialByte(kind, 0) || bytes[0] > initialByte(kind, 27)) return false;
    const Head head = parseHead(bytes.data(), 0);
    // A chunk too long for the window gets the benefit of the doubt.
    bytes = bytes.subspan(head.size);
    bytes = bytes.subspan(std::min<uint64_t>(head.argument, bytes.size()));
  }
  return true;
}

bool testsBytes(const Condition& condition) {
  return std::ranges::count(condition.operands, Scalar::Type::Bytes, &OwnedScalar::type) != 0 ||
         std::ranges::any_of(condition.children, testsBytes);
}

void findChunked(Kind kind, ByteView bytes, size_t count, std::vector<uint32_t>& hits) {
  const auto initial = static_cast<char>(initialByte(kind, 31));
  const std::string_view searched = asText(bytes.first(count));
  for (size_t at = 0; (at = searched.find(initial, at)) != std::string_view::npos; ++at) {
    if (mayBeChunks(kind, bytes.subspan(at + 1))) hits.push_back(static_cast<uint32_t>(at));
  }
}

}  // namespace

RawSearch::RawSearch(const Condition& condition)
    : needles_(needlesOf(condition)), forBytes_(testsBytes(condition)) {}

uint64_t RawSearch::next(Reader& in, Span range) {
  while (range.begin < range.end) {
    if (range.begin >= slice_.end && !searchSlice(in, range)) return range.begin;
    for (; !hits_.empty(); hits_.pop_back()) {
      const uint64_t hit = slice_.begin + hits_.back();
      if (hit >= range.begin) return hit;
    }
    range.begin = slice_.end;
  }
  return range.end;
}

// Returns false at the edge of a window, which a needle may cross.
bool RawSearch::searchSlice(Reader& in, Span range) {
  ByteView bytes;
  try {
    bytes = in.scanFrom(range.begin);
  } catch (const Error&) {
    return false;
  }
  if (bytes.size() <= Sieve::kLongestNeedle) return false;
  const size_t count =
      std::min<uint64_t>({bytes.size() - Sieve::kLongestNeedle, range.size(), kSliceBytes});
  if (sieves_.empty()) {
    const Sieve::Histogram sample = Sieve::histogramOf(bytes.first(count));
    for (const auto& [text, foldsCase] : needles_) sieves_.emplace_back(text, sample, foldsCase);
  }

  slice_ = {range.begin, range.begin + count};
  hits_.clear();
  for (const Sieve& sieve : sieves_) sieve.find(bytes.data(), count, hits_);
  findChunked(Kind::Text, bytes, count, hits_);
  if (forBytes_) findChunked(Kind::Bytes, bytes, count, hits_);
  std::ranges::sort(hits_, std::greater());
  return true;
}

}  // namespace cborseek
