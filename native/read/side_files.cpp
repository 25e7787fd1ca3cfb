#include "read/side_files.hpp"

#include <array>

#include "base/xxh3.hpp"
#include "index/guard.hpp"

namespace cborseek {
namespace {

constexpr std::string_view kMarkerMagic = "cborseek marker 2\n";
constexpr size_t kWitnessBytes = 256;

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

// The last bytes before `end`.
Buffer witnessOf(const File& log, uint64_t end) {
  const size_t size = std::min<uint64_t>(end, kWitnessBytes);
  Buffer bytes;
  bytes.commit(log.read(end - size, {bytes.room(size), size}));
  return bytes;
}

// Only the guard's first byte counts, since a commit replaces that one last.
std::optional<uint64_t> endByGuard(const File& log, ByteView marker) {
  if (marker.size() < kMarkerMagic.size() + sizeof(uint64_t)) return {};
  const auto end = load<uint64_t>(&marker[kMarkerMagic.size()]);
  std::array<uint8_t, 1> first{};
  const bool fits = end < log.size() && log.read(end, first) == 1 &&
                    first[0] == asBytes(kGuard)[0] &&
                    asText(markerFor(log, end).view()) == asText(marker);
  return fits ? std::optional(end) : std::nullopt;
}

// Version 1 has no guard, only the end and the bytes before it. At 0 that would fit any file.
std::optional<uint64_t> endByWitness(const File& log, ByteView marker) {
  if (marker.size() <= sizeof(uint64_t)) return {};
  const auto end = load<uint64_t>(marker.data());
  const bool fits =
      end <= log.size() && asText(witnessOf(log, end).view()) == asText(marker.subspan(sizeof end));
  return fits ? std::optional(end) : std::nullopt;
}

}  // namespace

std::shared_ptr<const File> openCheckpoint(const File& log, const std::string& path) {
  return openSideFile(log, path, ".checkpoint");
}

std::shared_ptr<const File> openStripeFile(const File& log, const std::string& path) {
  return openSideFile(log, path, ".stripes");
}

Buffer markerFor(const File& log, uint64_t end) {
  Buffer marker(asBytes(kMarkerMagic));
  marker.appendLittle(end, sizeof end);
  marker.appendLittle(xxh3(witnessOf(log, end).view()), sizeof(uint64_t));
  return marker;
}

std::optional<uint64_t> endBeforeAppend(const File& log, const std::string& path) {
  const std::shared_ptr<const File> file = openSideFile(log, path, ".uncommitted");
  if (!file) return {};
  std::array<uint8_t, sizeof(uint64_t) + kWitnessBytes> bytes{};
  const ByteView marker = ByteView(bytes).first(file->read(0, bytes));
  return asText(marker).starts_with(kMarkerMagic) ? endByGuard(log, marker)
                                                  : endByWitness(log, marker);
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
