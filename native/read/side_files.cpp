#include "read/side_files.hpp"

#include <array>

namespace cborseek {

std::shared_ptr<const File> openSideFile(const File& log, const std::string& path,
                                         std::string_view suffix) {
  namespace fs = std::filesystem;
  if (path.empty()) return nullptr;
  std::error_code failed;
  fs::path real(std::u8string(path.begin(), path.end()));
  if (fs::is_symlink(real, failed)) real = fs::canonical(real, failed);
  if (failed) return nullptr;
  fs::path name(".");
  (name += real.filename()) += suffix;
  return log.openCompanion(real.parent_path() / name);
}

std::optional<uint64_t> endBeforeAppend(const File& log, const std::string& path) {
  // The marker holds the end, and the bytes before it, by which to know that it is this log's.
  constexpr size_t kWitnessBytes = 256;
  const std::shared_ptr<const File> marker = openSideFile(log, path, ".uncommitted");
  if (!marker) return {};
  std::array<uint8_t, sizeof(uint64_t) + kWitnessBytes> noted{};
  const size_t count = marker->read(0, noted);
  const auto end = load<uint64_t>(noted.data());
  const size_t size = std::min<uint64_t>(end, kWitnessBytes);
  if (count != sizeof end + size || end > log.size()) return {};

  std::array<uint8_t, kWitnessBytes> stored{};
  log.read(end - size, std::span(stored).first(size));
  if (!std::ranges::equal(stored, std::span(noted).subspan(sizeof end))) return {};
  return end;
}

std::shared_ptr<const FileSource> openCommitted(std::shared_ptr<const File> log,
                                                const std::string& path, FileSource::Mode mode) {
  // A size from the middle of an append is stale by the time that its marker has gone.
  constexpr int kAttempts = 3;
  uint64_t size = log->size();
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const std::optional<uint64_t> end = endBeforeAppend(*log, path);
    const uint64_t before = std::exchange(size, end.value_or(log->size()));
    if (end || size == before) break;
  }
  return std::make_shared<const FileSource>(std::move(log), size, mode);
}

}  // namespace cborseek
