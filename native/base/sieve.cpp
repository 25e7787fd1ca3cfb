#include "base/sieve.hpp"

#include <numeric>

#include "base/vector.hpp"

#ifdef CBORSEEK_AVX2
#include <immintrin.h>
#endif

namespace cborseek {

Sieve::Histogram Sieve::histogramOf(ByteView sample) {
  Histogram counts{};
  for (const uint8_t byte : sample) ++counts[byte];
  return counts;
}

Sieve::Sieve(std::string_view needle, const Histogram& sample, bool foldsCase) {
  const ByteView end = asBytes(needle).last(std::min(needle.size(), kLongestNeedle));
  needle_.assign(end.begin(), end.end());
  for (uint8_t& byte : needle_) {
    constexpr uint8_t kLowerCase = 0x20;
    const bool folds = foldsCase && (byte | kLowerCase) >= 'a' && (byte | kLowerCase) <= 'z';
    byte |= folds_.emplace_back(folds ? kLowerCase : 0);
  }
  std::vector<size_t> indexes(needle_.size());
  std::iota(indexes.begin(), indexes.end(), size_t{0});
  std::ranges::sort(indexes, {}, [&](size_t index) {
    return sample[needle_[index]] + sample[needle_[index] ^ folds_[index]];
  });
  for (size_t k = 0; k < rarest_.size(); ++k) rarest_[k] = indexes[k % indexes.size()];
}

CBORSEEK_COLD void Sieve::confirm(const uint8_t* bytes, size_t at,
                                  std::vector<uint32_t>& hits) const {
  for (size_t index = 0; index < needle_.size(); ++index) {
    if ((bytes[at + index] | folds_[index]) != needle_[index]) return;
  }
  hits.push_back(static_cast<uint32_t>(at));
}

#ifdef CBORSEEK_AVX2
// NOLINTBEGIN(portability-simd-intrinsics)
CBORSEEK_AVX2 size_t Sieve::findWide(const uint8_t* bytes, size_t count,
                                     std::vector<uint32_t>& hits) const {
  const size_t a = rarest_[0];
  const size_t b = rarest_[1];
  const size_t c = rarest_[2];
  const __m256i wantedA = _mm256_set1_epi8(static_cast<char>(needle_[a]));
  const __m256i wantedB = _mm256_set1_epi8(static_cast<char>(needle_[b]));
  const __m256i wantedC = _mm256_set1_epi8(static_cast<char>(needle_[c]));
  const __m256i foldA = _mm256_set1_epi8(static_cast<char>(folds_[a]));
  const __m256i foldB = _mm256_set1_epi8(static_cast<char>(folds_[b]));
  const __m256i foldC = _mm256_set1_epi8(static_cast<char>(folds_[c]));
  const auto from = [&](size_t index) { return reinterpret_cast<const __m256i*>(bytes + index); };
  const auto fitsAt = [&](size_t at) CBORSEEK_AVX2 {
    const __m256i fits = _mm256_cmpeq_epi8(_mm256_loadu_si256(from(at + a)) | foldA, wantedA) &
                         _mm256_cmpeq_epi8(_mm256_loadu_si256(from(at + b)) | foldB, wantedB) &
                         _mm256_cmpeq_epi8(_mm256_loadu_si256(from(at + c)) | foldC, wantedC);
    return uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(fits))};
  };
  size_t at = 0;
  for (; at + 64 <= count; at += 64) {
    prefetch(bytes + at, kScanAhead);
    for (uint64_t bits = fitsAt(at) | fitsAt(at + 32) << 32; bits != 0; bits &= bits - 1)
        [[unlikely]]
      confirm(bytes, at + static_cast<size_t>(std::countr_zero(bits)), hits);
  }
  return at;
}
// NOLINTEND(portability-simd-intrinsics)
#endif

size_t Sieve::findNarrow(const uint8_t* bytes, size_t at, size_t count,
                         std::vector<uint32_t>& hits) const {
  const auto [a, b, c] = rarest_;
  const Vector wantedA = Vector::all(needle_[a]);
  const Vector wantedB = Vector::all(needle_[b]);
  const Vector wantedC = Vector::all(needle_[c]);
  const Vector foldA = Vector::all(folds_[a]);
  const Vector foldB = Vector::all(folds_[b]);
  const Vector foldC = Vector::all(folds_[c]);
  for (; at + Vector::kSize <= count; at += Vector::kSize) {
    prefetch(bytes + at, kScanAhead);
    const Vector fits = (Vector::at(bytes + at + a) | foldA).equal(wantedA) &
                        (Vector::at(bytes + at + b) | foldB).equal(wantedB) &
                        (Vector::at(bytes + at + c) | foldC).equal(wantedC);
    for (uint64_t bits = fits.highBits(); bits != 0; bits &= bits - 1)
      confirm(bytes, at + static_cast<size_t>(std::countr_zero(bits)) / Vector::kBitsPerByte, hits);
  }
  return at;
}

void Sieve::find(const uint8_t* bytes, size_t count, std::vector<uint32_t>& hits) const {
  size_t at = 0;
#ifdef CBORSEEK_AVX2
  if (hasAvx2()) at = findWide(bytes, count, hits);
#endif
  for (at = findNarrow(bytes, at, count, hits); at < count; ++at) confirm(bytes, at, hits);
}

}  // namespace cborseek
