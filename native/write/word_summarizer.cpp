#include "write/word_summarizer.hpp"

#include "cbor/wire/utf8.hpp"
#include "index/summary/packing.hpp"

namespace cborseek {
namespace {

// Bounds the memory of a group, and of one block, which is then not filtered.
constexpr size_t kEnoughWords = size_t{1} << 20;
constexpr size_t kMostWordsInBlock = size_t{1} << 22;

FieldSet fieldAt(const std::string& path) {
  FieldSet fields;
  fields.add(path);
  return fields;
}

}  // namespace

WordSummarizer::WordSummarizer(const std::string& path) : path_(fieldAt(path)), reader_(path_) {}

uint64_t WordSummarizer::adopt(const Snapshot& log, uint64_t blocks, uint64_t kept) {
  const auto stored = WordFilters::load(log, path_.path(0), blocks);
  if (!stored) return 0;
  const std::span<const WordGroup> groups = stored->groups();
  size_t count = 0;
  uint64_t adopted = 0;
  for (; count + 1 < groups.size() && adopted + groups[count].blocks <= kept; ++count)
    adopted += groups[count].blocks;
  if (!stored->copyRows(count, rows_)) {
    rows_.clear();
    return 0;
  }
  for (const WordGroup& group : groups.first(count)) appendWordGroup(groups_, group);
  return adopted;
}

void WordSummarizer::add(Resolver& resolver, uint64_t record) {
  Words& words = open_ ? *open_ : open_.emplace(Words());
  const auto note = [&](const Scalar& value) {
    if (value.type == Scalar::Type::Text) addText(value.bytes);
    words.numbered |= value.type == Scalar::Type::Number;
    return words.unknown;
  };
  try {
    reader_.look(resolver, {record});
    for (const Place place : reader_.find(0).places) reader_.someWithin(place, note);
  } catch (const Error& error) {
    if (error.code == code::kFileChanged) throw;
    words.unknown = true;
  }
}

void WordSummarizer::addText(ByteView text) {
  if (!open_) return;
  Words& words = *open_;
  // Where case is ignored, U+017F and U+212A are letters of ASCII's words.
  if (!utf8::isAscii(text)) {
    for (const std::string_view letter : {"\xc5\xbf", "\xe2\x84\xaa"})
      words.unknown |= asText(text).find(letter) != std::string_view::npos;
  }
  forEachWord(text, scratch_, [&](uint64_t hash) {
    words.unknown |= words.hashes.size() == kMostWordsInBlock;
    if (!words.unknown && std::exchange(recent_[hash % recent_.size()], hash) != hash)
      words.hashes.push_back(hash);
  });
}

void WordSummarizer::Words::dropRepeats() {
  if (unknown) hashes.clear();
  std::ranges::sort(hashes);
  hashes.erase(std::unique(hashes.begin(), hashes.end()), hashes.end());
  hashes.shrink_to_fit();
}

void WordSummarizer::endBlock() {
  Words& words = ended_.emplace_back(std::exchange(open_, {}).value_or(Words{{}, true}));
  recent_ = {};
  words.dropRepeats();
  endedWords_ += words.hashes.size();
  if (ended_.size() < kMostRowFilters && endedWords_ < kEnoughWords) return;
  pack(ended_, groups_, rows_);
  ended_.clear();
  endedWords_ = 0;
}

void WordSummarizer::pack(std::span<const Words> blocks, Buffer& groups, Buffer& rows) {
  constexpr uint64_t kBitsPerWord = 20;
  constexpr uint64_t kLeastBitsPerWord = 8;
  WordGroup group{blocks.size()};
  uint64_t total = 0;
  uint64_t most = 0;
  for (size_t block = 0; block < blocks.size(); ++block) {
    total += blocks[block].hashes.size();
    most = std::max<uint64_t>(most, blocks[block].hashes.size());
    group.unknown |= static_cast<uint64_t>(blocks[block].unknown) << block;
    group.numbered |= static_cast<uint64_t>(blocks[block].numbered) << block;
  }
  const uint64_t bits = std::max(total * kBitsPerWord / blocks.size(), most * kLeastBitsPerWord);
  group.lines = divideUp(bits, 8 * sizeof(BloomLine));
  appendWordGroup(groups, group);

  std::vector<BloomLine> lines(group.lines * blocks.size());
  for (size_t block = 0; block < blocks.size(); ++block) {
    for (const uint64_t hash : blocks[block].hashes) {
      const BloomProbe probe(hash);
      probe.addTo(lines[probe.lineAmong(group.lines) * blocks.size() + block]);
    }
  }
  for (uint64_t line = 0; line < group.lines; ++line) {
    const size_t offset = rows.size();
    for (const BloomLine& one : std::span(lines).subspan(line * blocks.size(), blocks.size()))
      store(rows.extend(sizeof one), one);
    endRow(rows, offset);
  }
}

void WordSummarizer::describe(std::vector<Extension>& extensions) const {
  Buffer groups = groups_;
  Buffer rows = rows_;
  std::vector<Words> last = ended_;
  if (open_) last.emplace_back(*open_).dropRepeats();
  if (!last.empty()) pack(last, groups, rows);
  appendOwnHash(groups);
  extensions.push_back({wordGroupsName(path_.path(0)), kWordsVersion, std::move(groups)});
  extensions.push_back({wordRowsName(path_.path(0)), kWordsVersion, std::move(rows)});
}

void WordSummarizer::describeSettled(std::vector<SettledExtension>& extensions) const {
  extensions.push_back({wordGroupsName(path_.path(0)), kWordsVersion, groups_.view()});
  extensions.push_back({wordRowsName(path_.path(0)), kWordsVersion, rows_.view()});
}

}  // namespace cborseek
