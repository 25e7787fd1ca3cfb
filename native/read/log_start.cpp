#include "read/log_start.hpp"

#include <algorithm>

#include "cbor/wire/skipper.hpp"
#include "storage/os/file.hpp"

namespace cborseek {

std::vector<uint8_t> LogStart::read() const {
  const File* file = snapshot_.source().plainFile();
  if (file == nullptr || snapshot_.options().kind != FileKind::Sequence) return {};
  std::vector<uint8_t> bytes(std::min(snapshot_.data().size(), StableSource::kPeek));
  bytes.resize(file->read(snapshot_.data().begin, bytes));
  return bytes;
}

void LogStart::requireSame() const {
  const std::vector<uint8_t> now = read();
  if (now == bytes_) return;

  // What lies past the known items may be a torn tail, which an appender replaces.
  const uint64_t known = snapshot_.items().knownEnd() - snapshot_.data().begin;
  const ByteView before = ByteView(bytes_).first(std::min<uint64_t>(known, bytes_.size()));
  const MemorySource source(before);
  Reader in(source);
  uint64_t records = 0;
  uint64_t changed = 0;
  for (uint64_t begin = 0, end = 0; begin != before.size(); begin = end) {
    try {
      end = skip(in, begin);
    } catch (const Error&) {
      // Only a record that fills the whole copy is judged by its start.
      if (begin != 0 || before.size() != StableSource::kPeek) break;
      end = before.size();
    }
    ++records;
    if (end > now.size() || std::memcmp(&before[begin], &now[begin], end - begin) != 0) ++changed;
  }
  if (changed > records / 2)
    throw Error(code::kFileChanged, "the file was emptied or written over since it was opened");
}

}  // namespace cborseek
