#include "index/sums.hpp"

#include "base/xxh3.hpp"
#include "index/anchor_pages.hpp"
#include "index/frame_hash.hpp"
#include "index/outline.hpp"

namespace cborseek {

static_assert(sizeof(PendingPoke) == 24);

PageSum sumOf(ByteView page) { return std::max(static_cast<PageSum>(xxh3(page)), PageSum{1}); }

PageSum PendingPoke::digestOf(std::span<const PageSum> sums) { return sumOf(bytesOfSums(sums)); }

void PageSummer::add(Reader& in, uint64_t to) {
  in.stream({end(), to}, [&](ByteView bytes) {
    while (!bytes.empty()) {
      ByteView page = bytes.first(std::min<size_t>(bytes.size(), kPageBytes - partial_.size()));
      bytes = bytes.subspan(page.size());
      if (page.size() != kPageBytes) {
        partial_.append(page);
        page = partial_.view();
      }
      if (page.size() != kPageBytes) return;
      whole_.push_back(sumOf(page));
      partial_.clear();
    }
  });
}

void PageSummer::appendSums(Buffer& out, uint64_t first) const {
  out.append(bytesOfSums(std::span(whole_).subspan(first)));
  if (!partial_.empty()) out.appendLittle(sumOf(partial_.view()), sizeof(PageSum));
}

std::optional<StoredSums> StoredSums::find(Reader& in, const Frame& frame,
                                           const ExtensionDirectory& extensions) {
  const std::optional<Span> stored = kSumsExtension.in(extensions);
  if (!stored) return {};
  const Span bytes = *stored;
  StoredSums sums;
  sums.at_ = bytes.begin;
  if (bytes.size() >= sizeof(Header)) {
    sums.header_ = load<Header>(in.read(bytes.begin, sizeof(Header)).data());
    const uint64_t size = frame.span.begin - frame.origin;
    sums.data_ = {frame.origin + std::min(sums.header_.dataBegin, size), frame.span.begin};
  }
  if (sums.sumOffset(pageCount(sums.data_)) != bytes.end)
    throw Error(code::kBadIndex, "its checksums are damaged, or belong to other data");
  return sums;
}

bool StoredSums::vouchesFor(Reader& in, const Frame& frame,
                            const ExtensionDirectory& extensions) const {
  return hashOfFrame(in, frame, extensions, header_.dataBegin) == header_.frameHash;
}

bool StoredSums::isIn(Reader& in) const {
  return std::memcmp(in.read(at_, sizeof header_).data(), &header_, sizeof header_) == 0;
}

std::unique_ptr<FrameDraft> draftSummedFrame(FrameContent content, const PageSummer& summer) {
  Buffer table;
  store(table.extend(sizeof(StoredSums::Header)), StoredSums::Header{summer.begin(), 0});
  store(table.extend(sizeof(PendingPoke)), PendingPoke());
  summer.appendSums(table);
  content.extensions.push_back(kSumsExtension.with(std::move(table)));
  reserveAnchorPages(content);
  reserveOutline(content.extensions);
  auto frame = std::make_unique<FrameDraft>(content);

  Reader in(*frame);
  const std::optional<Frame> found = findFrame(in, 0);
  const ExtensionDirectory extensions =
      found ? readExtensionDirectory(in, *found) : ExtensionDirectory();
  const std::optional<StoredSums> sums =
      found ? StoredSums::find(in, *found, extensions) : std::nullopt;
  if (!found || !sums) throw std::logic_error("the frame has no sums to sign");
  StoredSums::Header header = sums->header_;
  header.frameHash = hashOfFrame(in, *found, extensions, header.dataBegin);
  frame->overwrite(sums->at_, {reinterpret_cast<const uint8_t*>(&header), sizeof header});
  fillAnchorPages(*frame, *found, extensions, header.dataBegin);
  fillOutline(*frame, *found, extensions);
  return frame;
}

}  // namespace cborseek
