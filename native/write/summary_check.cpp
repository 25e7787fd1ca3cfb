#include "write/summary_check.hpp"

#include <deque>

#include "write/summarizer.hpp"
#include "write/word_summarizer.hpp"

namespace cborseek {
namespace {

std::vector<std::string> staleAmong(const Snapshot& file, std::span<const std::string> paths,
                                    std::span<const Block> blocks, const Summarizer& fresh) {
  std::vector<std::string> stale;
  for (size_t number = 0; number < paths.size(); ++number) {
    const std::optional<Buffer> stored = loadWholeSummary(file, paths[number], blocks);
    if (!stored || asText(stored->view()) != asText(fresh.wholeSummary(number).view()))
      stale.push_back(paths[number]);
  }
  return stale;
}

bool isFresh(const Snapshot& file, const WordSummarizer& fresh) {
  std::vector<Extension> expected;
  fresh.describe(expected);
  return std::ranges::all_of(expected, [&](const Extension& one) {
    const std::optional<Buffer> stored = file.loadExtension({one.name, one.version});
    return stored && asText(stored->view()) == asText(one.bytes.view());
  });
}

}  // namespace

BlockReport checkBlocks(const Snapshot& file, Progress* progress) {
  BlockReport report;
  const std::vector<std::string> paths = summarizedPaths(file);
  const std::optional<std::vector<Block>> blocks = storedBlocks(file);
  if (!blocks) {
    report.unreadable = hasBlocks(file) || (hasSummaries(file) &&
                                            !file.extensions().contains(kChecksumsExtension.name));
    return report;
  }

  Rereader in(file);
  Summarizer fresh(paths);
  fresh.followVersions(file);
  const std::vector<std::string> worded =
      file.frame() ? wordPaths(file) : std::vector<std::string>();
  std::deque<WordSummarizer> words(worded.begin(), worded.end());
  for (const Block& block : *blocks) {
    if (!block.matches(in.reader())) report.mismatched.push_back(block);
    else if (!addBlock(fresh, in.resolver(), block)) report.unreadable = true;
    for (WordSummarizer& one : words) addBlock(one, in.resolver(), block);
    if (progress != nullptr) progress->report(block.bytes.end);
  }
  if (!report.mismatched.empty()) return report;
  report.staleFields = staleAmong(file, paths, *blocks, fresh);
  for (size_t number = 0; number < words.size(); ++number) {
    if (!isFresh(file, words[number])) report.staleFields.push_back(wordGroupsName(worded[number]));
  }
  return report;
}

void requireFreshBlocks(const Snapshot& file) {
  if (!file.frame()) return;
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
