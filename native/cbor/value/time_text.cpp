#include "cbor/value/time_text.hpp"

#include <array>
#include <chrono>

#include "base/compiler.hpp"

namespace cborseek {
namespace {

namespace chrono = std::chrono;

constexpr size_t kShortestTime = std::string_view("2024-061").size();
constexpr size_t kLongestTime = 128;

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

constexpr bool isDigit(char character) { return character >= '0' && character <= '9'; }
constexpr char lowered(char letter) { return static_cast<char>(letter | ' '); }
constexpr bool isLetter(char character) {
  return lowered(character) >= 'a' && lowered(character) <= 'z';
}

// Takes the parts of a time from the front of its text. After a part that is wrong, `good` is
// false.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  std::optional<TimeText> read() {
    const bool bracketed = take('[');
    if (digitsAhead() >= 4) readYearFirst();
    else readNamedMonth();
    require((!bracketed || take(']')) && rest_.empty());
    return good_ ? std::optional(TimeText{instant(), anchor_}) : std::nullopt;
  }

  CBORSEEK_INLINE std::optional<Instant> readRfc3339() {
    if (rest_.size() < 20 || rest_[4] != '-' || rest_[7] != '-' || rest_[13] != ':' ||
        rest_[16] != ':' || (lowered(rest_[10]) != 't' && rest_[10] != ' '))
      return {};
    setDay(digitsAt(0, 4, 9999), digitsAt(5, 2, 12), digitsAt(8, 2, 31));
    seconds_ = 3600 * digitsAt(11, 2, 23) + 60 * digitsAt(14, 2, 59) + digitsAt(17, 2, 60);
    rest_.remove_prefix(19);
    if (take('.')) readFraction();
    if (rest_.size() == 6 && rest_[3] == ':') require(readOffset() && rest_.empty());
    else require(rest_.size() == 1 && lowered(rest_[0]) == 'z');
    return good_ ? std::optional(instant()) : std::nullopt;
  }

 private:
  // 2024-03-01, 2024/03/01, 2024-061 or 2024-W09-5. With no hyphens it needs a time of day, or it
  // would be a number.
  void readYearFirst() {
    const int year = number(4, 9999);
    const char mark = take('-') ? '-' : take('/') ? '/' : take('.') ? '.' : '\0';
    const bool isIso = mark == '-' || mark == '\0';
    if (isIso && take('W')) {
      const int week = number(2, 53);
      require(mark == '\0' || take(mark));
      setWeekday(year, week, number(1, 7));
    } else if (isIso && digitsAhead() == 3) {
      setDay(year, 1, 1);
      const int day = number(3, chrono::year(year).is_leap() ? 366 : 365);
      require(day != 0);
      day_ += chrono::days(day - 1);
    } else {
      const int month = number(2, 12);
      require(mark == '\0' || take(mark));
      setDay(year, month, number(2, 31));
    }
    if (rest_.empty() && mark != '\0' && mark != '.') {
      anchor_ = TimeText::Anchor::Day;
      return;
    }
    require(take('T') || take('t') || (mark != '\0' && (take(' ') || take('_'))));
    readClock();
    readZone();
    passRemarks();
  }

  // Fri, 01 Mar 2024 13:00:00; 01/Mar/2024:13:00:00; Mar 1, 2024 1:00:00 PM; Fri Mar  1 13:00:00
  // 2024
  void readNamedMonth() {
    if (name(kWeekdays) != 0) passSpace();
    int month = name(kMonths);
    if (month != 0) passSpace();
    const int day = number(std::clamp<size_t>(digitsAhead(), 1, 2), 31);
    const auto passMark = [&] { take('-') || take('/') ? void() : passSpace(); };
    passMark();
    if (month == 0) {
      month = name(kMonths);
      passMark();
    }
    const bool yearIsLast = digitsAhead() != 4;
    if (yearIsLast) {
      readClock();
      readZone();
      passSpace();
    }
    setDay(number(4, 9999), month, day);
    if (yearIsLast) return;
    if (!take(':')) passSpace();
    readClock();
    readZone();
    passRemarks();
  }

  // 13:00, 13:00:00.123, 13:00:00,123 or 130000.
  void readClock() {
    const size_t digits = digitsAhead();
    int hour = number(digits == 1 ? 1 : 2, 24);
    const auto another = [&] { return digits > 2 ? digitsAhead() != 0 : take(':'); };
    require(another());
    seconds_ = 60 * number(2, 59);
    if (another()) {
      seconds_ += number(2, 60);
      if (take('.') || take(',')) readFraction();
    }
    // The JDK puts a narrow space there.
    for (const std::string_view space : {" ", "\xe2\x80\xaf"}) {
      if (!rest_.starts_with(space)) continue;
      const std::string_view half = rest_.substr(space.size(), 2);
      if (half != "AM" && half != "PM") break;
      require(hour >= 1 && hour <= 12);
      hour = hour % 12 + (half == "PM" ? 12 : 0);
      rest_.remove_prefix(space.size() + 2);
    }
    require(hour < 24 || (seconds_ == 0 && nanos_ == 0));
    seconds_ += 3600 * hour;
  }

  CBORSEEK_INLINE void readFraction() {
    const size_t digits = digitsAhead();
    require(digits != 0);
    constexpr std::array<uint32_t, 10> kScales{
        1'000'000'000, 100'000'000, 10'000'000, 1'000'000, 100'000, 10'000, 1'000, 100, 10, 1};
    const size_t kept = std::min<size_t>(digits, 9);
    nanos_ = static_cast<uint32_t>(digitsAt(0, kept, INT32_MAX)) * kScales[kept];
    rest_.remove_prefix(digits);
  }

  // Z, UTC, GMT, +01, +0100, +01:00 or GMT+0100.
  void readZone() {
    const std::string_view before = rest_;
    take(' ');
    const bool named = take("UTC") || take("GMT") || take("UT") || take('Z') || take('z');
    if (readOffset() || named) anchor_ = TimeText::Anchor::Zoned;
    else rest_ = before;
  }

  CBORSEEK_INLINE bool readOffset() {
    const int east = take('+') ? 1 : take('-') ? -1 : 0;
    if (east == 0) return false;
    int offset = 3600 * number(2, 23);
    // PostgreSQL gives the seconds of local mean time.
    for (const int unit : {60, 1}) {
      if (take(':') || digitsAhead() != 0) offset += unit * number(2, 59);
    }
    seconds_ -= east * offset;
    return true;
  }

  // What may follow an offset, and changes nothing: RFC 9557's [Europe/Paris], JavaScript's
  // (Central European Standard Time), and Go's CET m=+0.001.
  void passRemarks() {
    if (anchor_ != TimeText::Anchor::Zoned) return;
    const auto passUpTo = [&](char last) {
      rest_.remove_prefix(std::min(rest_.find(last), rest_.size()));
      require(take(last));
    };
    while (take('[')) passUpTo(']');
    if (take(" (")) return passUpTo(')');
    if (!take(' ')) return;
    const size_t letters = std::min(rest_.find(' '), rest_.size());
    require(letters >= 3 && letters <= 5 &&
            rest_.substr(0, letters).find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ+-0123456789") ==
                rest_.npos);
    rest_.remove_prefix(letters);
    if (take(" m=")) rest_ = {};
  }

  CBORSEEK_INLINE void setDay(int year, int month, int day) {
    const chrono::year_month_day date = chrono::year(year) / month / day;
    require(date.ok());
    if (good_) day_ = date;
  }

  // Week 1 has the 4th of January, and a week belongs to the year of its Thursday.
  void setWeekday(int year, int week, int weekday) {
    setDay(year, 1, 4);
    const chrono::sys_days monday =
        day_ - (chrono::weekday(day_) - chrono::Monday) + chrono::weeks(week - 1);
    require(weekday != 0 && int{chrono::year_month_day(monday + chrono::days(3)).year()} == year);
    day_ = monday + chrono::days(weekday - 1);
  }

  // Which of the names comes next, whole or as three letters, counted from 1. Else 0.
  int name(std::span<const std::string_view> names) {
    const std::string_view word(rest_.begin(), std::ranges::find_if_not(rest_, isLetter));
    const auto found = std::ranges::find_if(names, [&](std::string_view full) {
      return std::ranges::equal(word, word.size() == 3 ? full.substr(0, 3) : full, {}, lowered);
    });
    if (found == names.end()) return 0;
    rest_.remove_prefix(word.size());
    return static_cast<int>(found - names.begin()) + 1;
  }

  void passSpace() {
    take(',');
    require(take(' '));
    take(' ');
  }

  CBORSEEK_INLINE size_t digitsAhead() const {
    size_t count = 0;
    while (count < rest_.size() && isDigit(rest_[count])) ++count;
    return count;
  }

  // The text has these characters.
  CBORSEEK_INLINE int digitsAt(size_t at, size_t width, int most) {
    unsigned value = 0;
    for (size_t k = at; k < at + width; ++k) {
      require(isDigit(rest_[k]));
      value = 10 * value + static_cast<unsigned>(rest_[k] & 15);
    }
    require(value <= static_cast<unsigned>(most));
    return static_cast<int>(value);
  }

  CBORSEEK_INLINE int number(size_t width, int most) {
    require(rest_.size() >= width);
    if (!good_) return 0;
    const int value = digitsAt(0, width, most);
    rest_.remove_prefix(width);
    return value;
  }

  CBORSEEK_INLINE bool take(char mark) {
    const bool there = !rest_.empty() && rest_[0] == mark;
    if (there) rest_.remove_prefix(1);
    return there;
  }
  CBORSEEK_INLINE bool take(std::string_view marks) {
    const bool there = rest_.starts_with(marks);
    if (there) rest_.remove_prefix(marks.size());
    return there;
  }

  CBORSEEK_INLINE void require(bool holds) { good_ &= holds; }
  CBORSEEK_INLINE Instant instant() const {
    return {day_.time_since_epoch().count() * Instant::kSecondsPerDay + seconds_, nanos_};
  }

  std::string_view rest_;
  bool good_ = true;
  chrono::sys_days day_;
  // Since midnight in UTC.
  int seconds_ = 0;
  uint32_t nanos_ = 0;
  TimeText::Anchor anchor_ = TimeText::Anchor::Zoneless;
};

}  // namespace

std::optional<Instant> TimeText::readRfc3339(std::string_view text) {
  return TimeReader(text).readRfc3339();
}

std::optional<TimeText> TimeText::read(std::string_view text) {
  if (const std::optional<Instant> instant = TimeReader(text).readRfc3339())
    return TimeText{*instant, Anchor::Zoned};
  if (text.size() < kShortestTime || text.size() > kLongestTime) return {};
  // Every format of time has one of these characters, so ids and most prose skip the parsing below.
  const bool marked = text.find(':') != text.npos || text[4] == '-' || text[4] == '/' ||
                      (isDigit(text[0]) && text.find('T') != text.npos);
  return marked ? TimeReader(text).read() : std::nullopt;
}

}  // namespace cborseek
