#include "summary/check.hpp"

namespace cborseek {

BlockReport checkBlocks(const Snapshot& file, Progress* progress) {
  BlockReport report;
  const std::optional<std::vector<Block>> blocks = storedBlocks(file);
  if (!blocks) {
    report.unreadable = hasChecksums(file);
    return report;
  }

  const StableSource stable(file.source(), StableSource::kScan);
  Reader in(stable, file.data().end);
  for (const Block& block : *blocks) {
    if (!block.matches(in)) report.mismatched.push_back(block);
    if (progress != nullptr) progress->report(block.bytes.end);
  }
  return report;
}

void requireFreshBlocks(const Snapshot& file) {
  const BlockReport report = checkBlocks(file);
  if (report.unreadable) throw Error(code::kBadIndex, "its checksums are damaged");
  if (!report.mismatched.empty()) {
    const Block& block = report.mismatched.front();
    throw Error(code::kBadIndex,
                "the block of records " + std::to_string(block.items.begin) + " to " +
                    std::to_string(block.items.end - 1) + " does not match its checksum",
                block.bytes.begin);
  }
  if (!report.staleFields.empty()) {
    throw Error(code::kBadIndex,
                "its summary of `" + report.staleFields.front() + "` differs from the records");
  }
}

}  // namespace cborseek
