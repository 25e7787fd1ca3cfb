#include "formats/lines/containers.hpp"

#include <algorithm>

#include "cbor/value/time_text.hpp"
#include "cbor/wire/utf8.hpp"
#include "formats/json/envelope.hpp"
#include "formats/json/text_record.hpp"

namespace cborseek::lines {
namespace {

// Docker splits a line only at this size.
constexpr size_t kDockerPieceBytes = 16384;
// The pieces of one line are written at once.
constexpr int64_t kMostGapSeconds = 60;
constexpr size_t kMostStreams = 8;

std::string_view takeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  return word;
}

}  // namespace

ContainerConverter::ContainerConverter(Runtime runtime, const Options& options, bool isContinued)
    : LineConverter(options),
      runtime_(runtime),
      isContinued_(isContinued),
      json_({.layout = json::Layout::Lines,
             .steps = {},
             .badLines = BadLines::Skip,
             .maxDepth = options.maxDepth,
             .maxItemBytes = options.maxItemBytes}) {}

void ContainerConverter::follow(ContainerConverter& earlier) {
  unfinished_ = std::exchange(earlier.unfinished_, {});
  for (Message& message : unfinished_) message.mayHaveEndedAt = message.lastTime;
}

void ContainerConverter::take(std::span<const Line> lines) {
  for (const Line& line : lines) {
    const auto rejectUpTo = [&](size_t end) {
      const char* form = runtime_ == Runtime::Docker ? R"({"log":…,"stream":…,"time":…})"
                                                     : "TIME STREAM F|P MESSAGE";
      reject(line.text.substr(0, end), {code::kBadJson, "line " + std::to_string(line.number) +
                                                            " is not of the form " + form});
    };
    if (!read(line.text)) {
      // A crash leaves zeros, and what is written after the restart follows them on their line.
      const size_t afterZeros = line.text.rfind('\0') + 1;
      if (afterZeros == 0 || !read(line.text.substr(afterZeros))) {
        if (!line.isBlank()) rejectUpTo(line.text.size());
        continue;
      }
      rejectUpTo(afterZeros);
    }
    takePiece(line.number);
  }
}

void ContainerConverter::finish(bool isCut) {
  if (isContinued_ && !isCut) return;
  while (!unfinished_.empty()) writeUnfinished(unfinished_.front());
}

bool ContainerConverter::readDocker(std::string_view line) {
  if (!convertObject(line, entry_)) return false;
  std::vector<json::Member> members = json::membersOf(entry_.view());
  const auto takeText = [&](std::string_view name, std::string_view& into) {
    const auto member = std::ranges::find(members, name, &json::Member::name);
    const auto text = member != members.end() ? member->text() : std::nullopt;
    if (text) members.erase(member);
    into = text.value_or("");
    return text.has_value();
  };
  std::string_view& content = piece_.content;
  if (!takeText("log", content) || !takeText("time", piece_.time) ||
      !takeText("stream", piece_.stream))
    return false;
  piece_.ends = content.ends_with('\n');
  if (piece_.ends) content.remove_suffix(content.ends_with("\r\n") ? 2 : 1);
  startEnvelope(2 + members.size());
  for (const json::Member& member : members) {
    appendText(piece_.envelope, member.name);
    piece_.envelope.append(member.value);
  }
  return true;
}

bool ContainerConverter::readCri(std::string_view line) {
  piece_.time = takeWord(line);
  piece_.stream = takeWord(line);
  const std::string_view tags = takeWord(line);
  const std::string_view tag = tags.substr(0, tags.find(':'));
  if (piece_.time.find_first_not_of("0123456789") != 4 || piece_.time[4] != '-' ||
      !utf8::isAscii(asBytes(piece_.time)) ||
      (piece_.stream != "stdout" && piece_.stream != "stderr") || (tag != "F" && tag != "P"))
    return false;
  piece_.content = line;
  piece_.ends = tag == "F";
  startEnvelope(2);
  return true;
}

void ContainerConverter::startEnvelope(size_t members) {
  piece_.envelope.clear();
  appendHead(piece_.envelope, Kind::Map, members);
  for (const std::string_view text :
       std::array<std::string_view, 4>{"time", piece_.time, "stream", piece_.stream})
    appendText(piece_.envelope, text);
}

void ContainerConverter::takePiece(uint64_t line) {
  if (piece_.ends && unfinished_.empty()) return write(piece_.envelope.view(), piece_.content);
  const std::optional<Instant> time = TimeText::readRfc3339(piece_.time);
  Message& message = unfinishedMessage(time);
  if (!message.isDropped &&
      message.content.size() + piece_.content.size() > options().maxItemBytes) {
    if (options().badLines == BadLines::KeepAsText) {
      write(message.envelope.view(), asText(message.content.view()));
    } else {
      reject({}, tooLarge(line));
      message.isDropped = true;
    }
    message.content.clear();
  }
  if (!message.isDropped) message.content.append(piece_.content);
  message.lastTime = time;
  const bool isShort = runtime_ == Runtime::Docker && piece_.content.size() < kDockerPieceBytes;
  message.mayHaveEndedAt = isShort ? time : std::nullopt;
  if (piece_.ends) writeUnfinished(message);
}

// The message that the piece belongs to, which may be a new one.
ContainerConverter::Message& ContainerConverter::unfinishedMessage(std::optional<Instant> time) {
  const auto message = std::ranges::find(unfinished_, piece_.stream, &Message::stream);
  if (message != unfinished_.end()) {
    const std::optional<Instant>& end = message->mayHaveEndedAt;
    if (!end || !time || std::abs(time->seconds - end->seconds) <= kMostGapSeconds) return *message;
    writeUnfinished(*message);
  }
  if (unfinished_.size() == kMostStreams) writeUnfinished(unfinished_.front());
  unfinished_.push_back({std::string(piece_.stream), piece_.envelope});
  return unfinished_.back();
}

void ContainerConverter::writeUnfinished(Message& message) {
  if (!message.isDropped) write(message.envelope.view(), asText(message.content.view()));
  unfinished_.erase(unfinished_.begin() + (&message - unfinished_.data()));
}

void ContainerConverter::write(ByteView envelope, std::string_view content) {
  if (!convertObject(content, record_)) json::appendTextRecord(record_, asBytes(content), false);
  json::appendEnveloped(addRecords(), json::membersOf(envelope), record_.view());
}

// Leaves `into` empty unless the text is one JSON object.
bool ContainerConverter::convertObject(std::string_view text, Buffer& into) {
  into.clear();
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const auto has = [&](char character) { return text.find(character) != std::string_view::npos; };
  if (!text.starts_with('{') || has('\n') || has('\r') || has('\0')) return false;
  const uint64_t skipped = json_.tally().skipped;
  json_.push(asBytes(text));
  json_.push(asBytes("\n"));
  json_.takeReady([&](ByteView items, uint64_t count) {
    if (count == 1 && json_.tally().skipped == skipped) into.append(items);
  });
  return !into.empty();
}

}  // namespace cborseek::lines
