#include "formats/lines/line_splitter.hpp"

#include "formats/json/encoding.hpp"
#include "formats/json/text_record.hpp"

namespace cborseek::lines {

std::span<const Line> LineSplitter::push(ByteView chunk) {
  if (taken_ != 0) {
    std::memmove(held_.data(), held_.data() + taken_, held_.size() - taken_);
    held_.truncate(held_.size() - taken_);
    searched_ -= std::exchange(taken_, 0);
  }
  held_.append(chunk);
  split(false);
  return lines_;
}

std::span<const Line> LineSplitter::end() {
  split(true);
  return lines_;
}

bool LineSplitter::chooseLineEnd(bool hasEnded) {
  constexpr size_t kSample = size_t{64} << 10;
  const std::string_view start = asText(held_.view()).substr(0, kSample);
  const bool hasFeed = start.find('\n') != std::string_view::npos;
  if (!hasEnded && start.size() < (hasFeed ? 2 : kSample)) return false;
  if (start.size() >= 2) json::refuseOtherEncodings(start.substr(0, 2), false);
  lineEnd_ = !hasFeed && start.find('\r') != std::string_view::npos ? '\r' : '\n';
  return true;
}

void LineSplitter::split(bool hasEnded) {
  lines_.clear();
  if (lineEnd_ == 0 && !chooseLineEnd(hasEnded)) return;
  const std::string_view text = asText(held_.view());
  for (size_t end = 0; (end = text.find(lineEnd_, searched_)) != std::string_view::npos;) {
    take(end, true);
    taken_ = searched_ = end + 1;
  }
  searched_ = text.size();
  if (isWithinLine()) take(text.size(), hasEnded);
}

void LineSplitter::take(size_t end, bool endsLine) {
  std::string_view text = asText(held_.view()).substr(taken_, end - taken_);
  if (text.size() > mostBytes_ && !std::exchange(isTooLong_, true))
    lines_.push_back({{}, number_, Line::Part::TooLong});
  while (isTooLong_ && text.size() > json::kMaxTextBytes) {
    const size_t size = json::firstText(asBytes(text)).size();
    lines_.push_back({text.substr(0, size), number_, Line::Part::Fragment});
    text.remove_prefix(size);
    taken_ += size;
  }
  if (!endsLine) return;

  if (text.ends_with('\r')) text.remove_suffix(1);
  // A first line of over 64 KiB may have hidden that they end with CRLF.
  if (text.starts_with('\n')) text.remove_prefix(1);
  // Concatenated files each start with a byte order mark.
  if (text.starts_with(json::kByteOrderMarkBytes))
    text.remove_prefix(json::kByteOrderMarkBytes.size());
  const bool isFragment = std::exchange(isTooLong_, false);
  lines_.push_back({text, number_++, isFragment ? Line::Part::Fragment : Line::Part::Whole});
  taken_ = end;
}

}  // namespace cborseek::lines
