#include "formats/lines/entries.hpp"

#include <algorithm>

#include "cbor/wire/utf8.hpp"
#include "formats/json/envelope.hpp"
#include "formats/json/text_record.hpp"

namespace cborseek::lines {
namespace {

constexpr size_t kSliceLines = 256;

// Appends `record` with `value` as its member `name`, in place of any that it has.
void appendWith(Buffer& out, std::vector<json::Member> record, std::string_view name,
                ByteView value) {
  const auto old = std::ranges::find(record, name, &json::Member::name);
  if (old != record.end()) old->value = value;
  else record.push_back({name, value});
  appendHead(out, Kind::Map, record.size());
  for (const json::Member& member : record) {
    appendText(out, member.name);
    out.append(member.value);
  }
}

}  // namespace

EntryConverter::EntryConverter(MakeFormat makeFormat, const Options& options, Workers workers)
    : LineConverter(options), makeFormat_(std::move(makeFormat)), workers_(std::move(workers)) {}

void EntryConverter::Slice::read(std::span<const Line> lines) {
  records.clear();
  ends.clear();
  replaced = 0;
  for (const Line& line : lines) {
    if (!line.isBlank()) readOne(line.text);
    ends.push_back(records.size());
  }
}

// A pattern matches no byte that is not UTF-8, so those are replaced, and `raw` keeps the line.
void EntryConverter::Slice::readOne(std::string_view line) {
  if (utf8::isValid(asBytes(line))) {
    format->read(line, records);
    return;
  }
  Buffer record;
  if (!format->read(asText(json::withReplacements(asBytes(line)).view()), record)) return;
  const std::vector<json::Member> members = json::membersOf(record.view());
  std::string name = "raw";
  while (std::ranges::find(members, name, &json::Member::name) != members.end()) name += '_';
  Buffer raw;
  appendBytes(raw, asBytes(line));
  appendWith(records, members, name, raw.view());
  ++replaced;
}

void EntryConverter::take(std::span<const Line> lines) {
  lines = withoutZeros(lines);
  const size_t count = std::clamp<size_t>(lines.size() / kSliceLines, 1, 2 * workers_.threads);
  while (slices_.size() < count) slices_.emplace_back().format = makeFormat_();
  const auto linesOf = [&](size_t slice) {
    const size_t first = lines.size() * slice / count;
    return lines.subspan(first, lines.size() * (slice + 1) / count - first);
  };
  workers_.forEach(count,
                   [&](size_t slice, size_t /*seat*/) { slices_[slice].read(linesOf(slice)); });
  for (size_t slice = 0; slice < count; ++slice) assemble(linesOf(slice), slices_[slice]);
}

// A crash or `copytruncate` leaves a run of zeros, and the next entry follows them on their line.
std::span<const Line> EntryConverter::withoutZeros(std::span<const Line> lines) {
  constexpr std::string_view kZeros("\0\0\0\0", 4);
  const auto hasZeros = [&](const Line& line) {
    return line.text.find(kZeros) != std::string_view::npos;
  };
  if (std::ranges::none_of(lines, hasZeros)) return lines;
  mended_.clear();
  for (Line line : lines) {
    for (size_t zeros = 0; (zeros = line.text.find(kZeros)) != std::string_view::npos;) {
      mended_.push_back({line.text.substr(0, zeros), line.number});
      line.text.remove_prefix(std::min(line.text.find_first_not_of('\0', zeros), line.text.size()));
    }
    mended_.push_back(line);
  }
  return mended_;
}

void EntryConverter::assemble(std::span<const Line> lines, const Slice& slice) {
  counts().replaced += slice.replaced;
  size_t begin = 0;
  for (size_t k = 0; k < lines.size(); begin = slice.ends[k++]) {
    if (slice.ends[k] == begin) {
      continueRecord(lines[k]);
      continue;
    }
    closeRecord();
    const ByteView record = slice.records.view().subspan(begin, slice.ends[k] - begin);
    const bool isFollowedByEntry = k + 1 < lines.size() && slice.ends[k + 1] != slice.ends[k];
    (isFollowedByEntry ? addRecords() : open_).append(record);
  }
}

void EntryConverter::continueRecord(const Line& line) {
  if (line.isBlank()) {
    ++blankLines_;
    return;
  }
  if (!open_.empty() &&
      open_.size() + more_.size() + blankLines_ + line.text.size() > options().maxItemBytes) {
    if (options().badLines == BadLines::Refuse) throw tooLarge(line.number);
    closeRecord();
  }
  if (open_.empty()) return keepAsText(line.text);

  std::fill_n(more_.extend(blankLines_ + 1), blankLines_ + 1, '\n');
  blankLines_ = 0;
  const bool isValid = utf8::isValid(asBytes(line.text));
  if (isValid) more_.append(line.text);
  else more_.append(json::withReplacements(asBytes(line.text)).view());
  counts().replaced += isValid ? 0 : 1;
  ++counts().joined;
}

void EntryConverter::closeRecord() {
  blankLines_ = 0;
  if (open_.empty()) return;
  if (more_.empty()) {
    addRecords().append(open_.view());
  } else {
    const std::vector<json::Member> members = json::membersOf(open_.view());
    const auto find = [&](std::string_view name) {
      return std::ranges::find(members, name, &json::Member::name);
    };
    const auto first = find("msg") != members.end() ? find("msg") : find("message");
    const bool isThere = first != members.end();
    std::string message(isThere ? first->text().value_or("") : "");
    message += asText(more_.view()).substr(message.empty() ? 1 : 0);
    Buffer value;
    appendText(value, message);
    appendWith(addRecords(), members, isThere ? first->name : "msg", value.view());
  }
  open_.clear();
  more_.clear();
}

}  // namespace cborseek::lines
