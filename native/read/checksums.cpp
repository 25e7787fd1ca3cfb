#include "read/checksums.hpp"

#include <thread>

namespace cborseek {
namespace {

// The sum of other data differs in many bits, except about once in four million times.
Health healthOf(PageSum actual, PageSum expected) {
  const PageSum difference = actual ^ expected;
  if (difference == 0) return Health::Sound;
  const bool inOneByte = difference >> (std::countr_zero(difference) / 8 * 8) <= UINT8_MAX;
  return expected == 0 || inOneByte ? Health::SumDamaged : Health::Damaged;
}

}  // namespace

PageSums::PageSums(const Source& content, const StoredSums& stored, Successor successor)
    : data_(stored.data()),
      content_(&content),
      stored_(stored),
      findSuccessor_(std::move(successor)),
      parts_(divideUp(pageCount(data_), kPartPages)) {
  // An append changes the last page, so only this frame has its sum.
  if (parts_.size() != 0) expected(pageCount(data_) - 1);
}

PageSums::PageSums(std::shared_ptr<const Checkpoint> checkpoint, Successor successor)
    : data_{0, checkpoint->end()},
      checkpoint_(std::move(checkpoint)),
      findSuccessor_(std::move(successor)) {}

std::optional<Buffer> PageSums::copyFromFrame(Span span) const {
  if (!stored_) return {};
  const StableSource stable(*content_, 0);
  try {
    Buffer bytes;
    Reader(stable).appendTo(bytes, span);
    Reader later(stable);
    // Only a plain file can be appended to under us.
    return content_->plainFile() == nullptr || stored_->isIn(later)
               ? std::optional(std::move(bytes))
               : std::nullopt;
  } catch (const Error& error) {
    if (error.code != code::kFileChanged && error.code != code::kBadCompression) throw;
    return {};
  }
}

Span PageSums::bytesOfPart(uint64_t part) const {
  const StoredSums stored = stored_.value_or(StoredSums());
  return {stored.sumOffset(part * kPartPages),
          stored.sumOffset(std::min((part + 1) * kPartPages, pageCount(data_)))};
}

std::optional<PageSum> PageSums::expected(uint64_t page) const {
  if (!stored_) return checkpoint_->sums()[page];
  const std::vector<PageSum>& part = parts_.get(page / kPartPages, [&] {
    return sumsIn(copyFromFrame(bytesOfPart(page / kPartPages)).value_or(Buffer()).view());
  });
  return part.empty() ? std::nullopt : std::optional(part[page % kPartPages]);
}

void PageSums::want(Span pages) const {
  for (uint64_t part = pages.begin / kPartPages; stored_ && part * kPartPages < pages.end; ++part) {
    if (!parts_.has(part)) content_->want(bytesOfPart(part));
  }
}

Health PageSums::judge(uint64_t page, Reader& in) const {
  const Span span = spanOf(page);
  const PageSum actual = sumOf(in.read(span.begin, span.size()));
  const std::optional<PageSum> sum = expected(page);
  if (actual == sum) [[likely]]
    return Health::Sound;

  // It may have been poked, or its sum moved by an append.
  if (const std::optional<Health> health = judgeAfresh(page)) return *health;
  if (const std::optional<Health> health = askSuccessor(page)) return *health;
  if (!sum) return Health::Unknown;
  if (!findSuccessor_) return healthOf(actual, *sum);
  throw Error(code::kFileChanged, "the file was written over while it was open; open it again");
}

// Nothing if the frame is gone. A poke can come between any two reads, so only a verdict that the
// same bytes give twice stands.
std::optional<Health> PageSums::judgeAfresh(uint64_t page) const {
  if (!stored_) return {};
  const Span span = spanOf(page);
  const StableSource stable(*content_, 0);
  for (std::optional<std::pair<PageSum, PageSum>> last;;) {
    const PageSum actual = sumOf(Reader(stable).read(span.begin, span.size()));
    const std::optional<PendingPoke> poke = currentNote();
    const auto entry = copyFromFrame({stored_->sumOffset(page), stored_->sumOffset(page + 1)});
    if (!poke || !entry) return {};
    const auto sum = load<PageSum>(entry->data());
    if (actual == sum || isAllowedBy(*poke, page, actual)) return Health::Sound;
    if (last == std::pair(actual, sum)) return healthOf(actual, sum);
    last.emplace(actual, sum);
  }
}

bool PageSums::keepsLastPage(const Source& later) const {
  const Span last = spanOf(units() - 1);
  return sumOf(Reader(later).read(last.begin, last.size())) == expected(units() - 1) ||
         currentNote();
}

std::optional<PendingPoke> PageSums::currentNote() const {
  if (!stored_) return {};
  const auto bytes = copyFromFrame({stored_->pokeOffset(), stored_->sumOffset(0)});
  return bytes ? std::optional(load<PendingPoke>(bytes->data())) : std::nullopt;
}

std::vector<PageSum> PageSums::actualSums(Span pages) const {
  const StableSource stable(*content_, std::min(pages.size() * kPageBytes, StableSource::kScan));
  Reader in(stable);
  std::vector<PageSum> sums;
  for (uint64_t page = pages.begin; page < pages.end; ++page)
    sums.push_back(sumOf(in.read(spanOf(page).begin, spanOf(page).size())));
  return sums;
}

bool PageSums::isAllowedBy(const PendingPoke& poke, uint64_t page, PageSum actual) const {
  // For a value that is being written just now.
  constexpr std::chrono::milliseconds kPatience(20);
  const Span pages = poke.pagesAmong(units());
  if (page < pages.begin || page >= pages.end) return false;
  const std::scoped_lock lock(mutex_);
  const auto isCurrent = [&] {
    return poked_.poke == poke && poked_.sums[page - pages.begin] == actual;
  };
  if (!isCurrent()) {
    std::vector<PageSum> sums = actualSums(pages);
    if (!poke.allows(sums)) {
      std::this_thread::sleep_for(kPatience);
      sums = actualSums(pages);
    }
    const bool allowed = poke.allows(sums);
    poked_ = {poke, std::move(sums), allowed};
  }
  return poked_.allowed && isCurrent();
}

std::optional<Health> PageSums::askSuccessor(uint64_t page) const {
  if (!findSuccessor_) return {};
  const std::scoped_lock lock(mutex_);
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!successor_ || attempt != 0) successor_ = findSuccessor_();
    if (!successor_ || successor_->data_.begin != data_.begin || page >= successor_->units())
      continue;
    const StableSource stable(*successor_->owner, 0);
    Reader in(stable);
    const Health health = successor_->judge(page, in);
    if (health == Health::Sound || (health != Health::Unknown && attempt != 0)) return health;
  }
  return {};
}

std::optional<std::vector<PageSum>> PageSums::wholePages() const {
  std::vector<PageSum> sums(data_.size() / kPageBytes);
  const PendingPoke poke = currentNote().value_or(PendingPoke());
  for (uint64_t page = 0; page < sums.size(); ++page) {
    const std::optional<PageSum> sum = expected(page);
    if (!sum) return {};
    sums[page] = *sum;
  }
  const Span poked = poke.pagesAmong(units());
  if (poked.size() == 0) return sums;
  if (const std::vector<PageSum> actual = actualSums(poked); poke.allows(actual)) {
    for (uint64_t page = poked.begin; page < std::min<uint64_t>(poked.end, sums.size()); ++page)
      sums[page] = actual[page - poked.begin];
  }
  return sums;
}

uint64_t BlockSums::unitAt(uint64_t offset) const {
  const auto isBefore = [&](const Block& block) { return block.bytes.end <= offset; };
  return static_cast<uint64_t>(std::ranges::partition_point(blocks_, isBefore) - blocks_.begin());
}

Error mismatchIn(Span bytes) {
  return {code::kDamaged,
          "bytes " + std::to_string(bytes.begin) + " to " + std::to_string(bytes.end - 1) +
              " do not match their checksum",
          bytes.begin};
}

Error mismatchInRead(Span bytes, uint64_t offset) {
  const Error error = mismatchIn(bytes);
  return {error.code, std::string(error.what()) + "; `cborseek recover` copies out the rest",
          std::max(offset, bytes.begin)};
}

}  // namespace cborseek
