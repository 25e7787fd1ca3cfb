#include "formats/json/converter.hpp"

#include <limits>

#include "formats/json/encoding.hpp"
#include "formats/json/envelope.hpp"
#include "formats/json/text_record.hpp"

namespace cborseek::json {
namespace {

// Values that follow one another with no line end are released in runs of this length.
constexpr uint64_t kLongLine = uint64_t{64} << 10;

double nonFinite(std::string_view word) {
  using Limits = std::numeric_limits<double>;
  return word == "NaN"    ? Limits::quiet_NaN()
         : word[0] == '-' ? -Limits::infinity()
                          : Limits::infinity();
}

std::string lineAndColumn(const Position& position) {
  return "line " + std::to_string(position.line) + ", column " + std::to_string(position.column());
}

}  // namespace

Converter::Converter(Options options)
    : options_(std::move(options)),
      probe_(options_.layout == Layout::DetectSpread),
      selector_(options_.steps) {
  if (options_.layout == Layout::DetectSpread) options_.layout = Layout::Detect;
  adopt(options_.layout);
}

void Converter::push(ByteView chunk) {
  refuseOtherFormats(chunk);
  lexer_.push(chunk, firstNeededByte());
  if (magic_.size() == 2) run();
}

void Converter::end() {
  lexer_.close();
  run();
}

void Converter::cut() {
  isCut_ = true;
  if (layout_ == Layout::Detect && options_.badLines == BadLines::KeepAsText) return end();
  if (layout_ == Layout::Detect) adopt(probe_.settle(lexer_) ? Layout::Items : Layout::Values);
  run();
  if (layout_ == Layout::Document) return end();
  if (passBadLines()) {
    if (!record_ && !lexer_.peek()) return release();
    const Error problem =
        located({code::kBadJson, "the input was stopped inside a record", lexer_.received()});
    if (keepsText() && pending_) lexer_.rewind(*pending_);
    skip(problem);
  }
  if (keepsText()) end();
}

// The last line of a file often has no line end.
void Converter::pause() {
  if (!record_ && pendingCount_ != 0 && byValue() && pendingAreObjects_) release();
}

void Converter::refuseOtherFormats(ByteView chunk) {
  if (magic_.size() == 2) return;
  magic_ += asText(chunk).substr(0, 2 - magic_.size());
  if (magic_.size() == 2) refuseOtherEncodings(magic_, options_.badLines != BadLines::Refuse);
}

Tally Converter::tally() const {
  return keepsText() ? Tally{.keptAsText = dropper_.dropped()}
                     : Tally{.skipped = dropper_.dropped() + misses_};
}

uint64_t Converter::firstNeededByte() const {
  if (text_) return *text_;
  Position first = lexer_.position();
  first.offset = lexer_.offset();
  if (layout_ == Layout::Detect) return textStart(probe_.start().value_or(first));
  if (options_.badLines != BadLines::Refuse && layout_ != Layout::Document && pending_)
    first = *pending_;
  return keepsText() ? textStart(first) : first.offset;
}

void Converter::adopt(Layout layout) {
  layout_ = layout;
  recordDepth_ = layout == Layout::Items ? options_.steps.size() + 1 : 0;
}

void Converter::run() {
  if (layout_ == Layout::Detect) {
    const std::optional<bool> oneArray =
        probe_.run(lexer_, options_.badLines == BadLines::KeepAsText);
    if (!oneArray) return;
    adopt(*oneArray ? Layout::Items : Layout::Values);
  }
  while (passBadLines()) {
    try {
      return parse();
    } catch (const Error& error) {
      const Error problem = located(error);
      if (options_.skipsUnfinished && !passesBadLines() && byValue() && record_ &&
          lexer_.endsAt(error))
        return skip(problem);
      if (!passesBadLines() && !canSkipElement(error)) throw Error(problem);
      if (!byValue() && lexer_.endsAt(error)) return skip(problem);
      // Zeros do not spoil the whole records before them.
      if (!record_ && lexer_.atZero()) release();
      lexer_.rewind(pending_.value_or(lexer_.position()));
      skip(problem);
    }
  }
}

void Converter::parse() {
  if (!passPrefix()) return;
  for (;;) {
    const Token token = lexer_.next();
    if (token >= Token::Newline) [[unlikely]] {
      if (token == Token::Starved) return checkSize(lexer_.received());
      if (token == Token::End) return endInput();
      endLine();
      if (!passPrefix()) return;
      continue;
    }

    const size_t depth = grammar_.depth();
    if (depth == 0) beginValue(token);
    const Role role = grammar_.accept(token, lexer_);
    if (role == Role::Punctuation) continue;
    if (role == Role::Open && depth >= recordDepth_ + options_.maxDepth)
      failLimit("the nesting", "maxDepth", options_.maxDepth, lexer_.position().offset);

    if (!record_) {
      const size_t around = role == Role::Close ? depth - 1 : depth;
      if (layout_ == Layout::Items && !startsElement(token, role, around)) {
        lineBefore_ = lexer_.position().line;
        continue;
      }
      record_ = lexer_.position();
      if (!pending_) pending_ = record_;
    }
    build(token, role);
    if (grammar_.depth() == recordDepth_) endRecord();
  }
}

// Returns false if more of the line must come to tell whether it has a prefix.
bool Converter::passPrefix() {
  if (!byValue() || pending_) return true;
  prefix_.reset();
  if (lexer_.peek().value_or('{') == '{' || lexer_.position().column() != 1) return true;
  const std::string_view start = lexer_.ahead().substr(0, Prefix::kReach);
  const std::string_view line(
      start.begin(), std::ranges::find_if(start, [](char c) { return c == '\n' || c == '\r'; }));
  if (line.size() == lexer_.ahead().size() && line.size() < Prefix::kReach && !lexer_.isClosed() &&
      !isCut_) {
    checkSize(lexer_.received());
    return false;
  }
  prefix_ = Prefix::read(line);
  if (!prefix_) return true;
  if (!line.substr(prefix_->size).starts_with('{')) {
    if (!prefix_->isUnmistakable && !sawPrefix_) prefix_.reset();
    return true;
  }
  sawPrefix_ = pendingAreObjects_ = true;
  pending_ = lexer_.position();
  lexer_.pass(prefix_->size);
  return true;
}

bool Converter::startsElement(Token token, Role role, size_t depth) {
  const bool starts = selector_.startsElement(token, role, depth, lexer_);
  if (const size_t around = selector_.elementDepth(); around != 0) recordDepth_ = around;
  if (const std::optional<Error> miss = selector_.takeMiss()) {
    if (options_.badLines != BadLines::Skip) throw Error(*miss);
    ++misses_;
    noteProblem(lineAndColumn(lexer_.position()) + ": " + miss->what());
  }
  return starts;
}

void Converter::beginValue(Token token) {
  const uint64_t offset = lexer_.position().offset;
  if (std::exchange(sawValue_, true) && startsValue(token)) {
    if (layout_ == Layout::Document)
      fail(code::kTrailingData, "a document is one value, but another starts here", offset);
    if (layout_ == Layout::Items && options_.layout == Layout::Detect) {
      fail(code::kTrailingData,
           "a value follows an array whose elements were taken as the records; --from ndjson "
           "makes each line a record, and --items '' takes the elements of every array",
           offset);
    }
  }
  if (keepsText()) {
    if (!opens(token)) fail(code::kBadJson, "a line is no object or array", offset);
    // `[1] {}` is more likely prose than two records.
    if (pending_ && !(pendingAreObjects_ && token == Token::OpenObject))
      fail(code::kTrailingData, "a line has several values", offset);
    pendingAreObjects_ = token == Token::OpenObject;
  }
  if (byValue() && pending_ && offset - pending_->offset > kLongLine) release();
}

CBORSEEK_INLINE void Converter::build(Token token, Role role) {
  switch (token) {
    case Token::String:
      if (role == Role::Key) return builder_.key(lexer_.text());
      return builder_.text(lexer_.text());
    case Token::Number:
      if (appendNumber(builder_.scalar(), lexer_.number())) return;
      fail(code::kLimit, "this number is too large for a 64-bit float", lexer_.position().offset);
    case Token::NonFinite: return appendDouble(builder_.scalar(), nonFinite(asText(lexer_.text())));
    case Token::OpenObject: return builder_.open(Kind::Map);
    case Token::OpenArray: return builder_.open(Kind::Array);
    case Token::True: return appendHead(builder_.scalar(), Kind::Simple, simple::kTrue);
    case Token::False: return appendHead(builder_.scalar(), Kind::Simple, simple::kFalse);
    case Token::Null: return appendHead(builder_.scalar(), Kind::Simple, simple::kNull);
    default: return builder_.close();
  }
}

void Converter::endRecord() {
  checkSize(lexer_.offset());
  const bool spansLines = record_->line != lexer_.position().line;
  record_.reset();
  if (prefix_ && pendingCount_ == 0) [[unlikely]] {
    scratch_.clear();
    builder_.moveTo(scratch_);
    appendEnveloped(builder_.scalar(), membersOf(prefix_->fields.view()), scratch_.view());
  }
  lineBefore_ = lexer_.position().line;
  builtEnd_ = lexer_.offset();
  ++pendingCount_;
  if (layout_ == Layout::Items || (spansLines && byValue())) release();
}

void Converter::endLine() {
  if (!record_ && byValue()) release();
  if (record_ && layout_ == Layout::Lines)
    fail(code::kBadJson, "the line ends inside a value", lexer_.offset() - 1);
}

void Converter::endInput() {
  if (grammar_.depth() != 0) grammar_.refuse(Token::End, lexer_);
  if (!sawValue_ && layout_ == Layout::Document) grammar_.refuse(Token::End, lexer_);
  release();
}

// Outside a record, the lexer may still hold one token.
void Converter::checkSize(uint64_t end) const {
  if (end - (record_ ? record_->offset : lexer_.offset()) > options_.maxItemBytes) {
    failLimit(layout_ == Layout::Document ? "the document's size" : "the record's size",
              "maxItemBytes", options_.maxItemBytes, lexer_.position().offset);
  }
}

void Converter::release() {
  if (!pending_) return;
  builder_.moveTo(addRecords(std::exchange(pendingCount_, 0)));
  prefix_.reset();
  releasedEnd_ = builtEnd_;
  pending_.reset();
}

void Converter::skip(const Error& error) {
  if (!keepsText()) noteProblem(error.what());
  const bool inArray = selector_.elementDepth() != 0;
  if (inArray) {
    grammar_.resumeArray(recordDepth_);
  } else {
    grammar_.reset();
    selector_.reset();
  }
  builder_.discard();
  record_ = pending_ = std::nullopt;
  pendingCount_ = 0;
  dropper_.start(lexer_, inArray, prefix_.has_value());
}

// If the input ends there, or if the element starts its line, so that a later line shows where to
// go on.
bool Converter::canSkipElement(const Error& error) const {
  if (layout_ != Layout::Items || options_.badLines != BadLines::Skip) return false;
  const uint64_t line = record_.value_or(lexer_.position()).line;
  return lexer_.endsAt(error) || (selector_.elementDepth() != 0 && line != lineBefore_);
}

bool Converter::passBadLines() {
  return dropper_.finish(lexer_, [this](bool lineEnded) {
    if (keepsText()) keepText(lineEnded);
  });
}

void Converter::keepText(bool lineEnded) {
  ByteView rest = lexer_.since(text_.value_or(textStart(lexer_.position())));
  while (rest.size() > (lineEnded ? 0 : kMaxTextBytes)) {
    const ByteView text = firstText(rest);
    addText(text);
    rest = rest.subspan(text.size());
  }
  text_ = lineEnded ? std::nullopt : std::optional(lexer_.offset() - rest.size());
}

void Converter::addText(ByteView text) {
  // The prefix is read again, since the line's text starts after any byte order mark.
  const std::optional<Prefix> prefix =
      std::exchange(prefix_, std::nullopt) ? Prefix::read(asText(text)) : std::nullopt;
  if (!prefix) return appendTextRecord(addRecords(), text, options_.isLive);
  const std::vector<Member> fields = membersOf(prefix->fields.view());
  scratch_.clear();
  appendTextRecord(scratch_, text.subspan(prefix->size),
                   options_.isLive && fields.back().name != "time");
  appendEnveloped(addRecords(), fields, scratch_.view());
}

// A line's text has its indentation, within reason, but no record that was released.
uint64_t Converter::textStart(const Position& token) const {
  const uint64_t indented = token.offset - std::min(token.offset - token.lineStart, kLongLine);
  return std::max(indented, releasedEnd_);
}

Error Converter::located(const Error& error) const {
  Position at = lexer_.position();
  at.offset = error.offset.value_or(at.offset);
  std::string place = lineAndColumn(at);
  // A line that was cut short is noticed only on a later one.
  if (record_ && record_->line != at.line && byValue()) {
    const std::string first = "line " + std::to_string(record_->line);
    place = layout_ == Layout::Lines ? first : first + " starts a value that fails at " + place;
  }
  const char* note = options_.badLines != BadLines::Refuse && !byValue() && !canSkipElement(error)
                         ? "; only whole lines can be skipped, not parts of an array or a document"
                         : "";
  if (prefix_ && !pending_)
    return {code::kBadJson, place + ": no JSON object follows the line's prefix", at.offset};
  return {error.code, place + ": " + error.what() + note, at.offset};
}

}  // namespace cborseek::json
