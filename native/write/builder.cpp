#include "write/builder.hpp"

#include "index/extensions.hpp"
#include "index/node_planner.hpp"
#include "index/stripe/packing.hpp"
#include "read/revisions.hpp"

namespace cborseek {
namespace {

constexpr uint64_t kItemsPerReport = 1024;

}  // namespace

IndexBuilder::IndexBuilder(const IndexOptions& options, uint64_t begin)
    : options_(options),
      items_(options.stride == 0 ? UINT64_MAX : options.stride),
      dictionary_(begin),
      end_(begin) {}

IndexBuilder::IndexBuilder(const IndexOptions& options, PositionList items, NodeList nodes,
                           Dictionary dictionary, uint64_t end)
    : options_(options),
      items_(std::move(items)),
      nodes_(std::move(nodes)),
      dictionary_(std::move(dictionary)),
      end_(end) {
  if (options.stride != 0) options_.stride = items_.stride();
  dictionary_.skipTo(end);
}

void IndexBuilder::add(ByteView items) {
  const MemorySource source(items, end_);
  Reader in(source);
  if (stripes_) stripes_->expect(items, end_);
  const ItemScanner scanner = addAll(in, {});
  if (const std::optional<Error>& damage = scanner.damage()) throw Error(*damage);
}

ItemScanner IndexBuilder::addAll(Reader& in, ItemScanner::Rules rules, Progress* progress) {
  rules.layouts = &layouts_;
  ItemScanner scanner(in, end_, rules);
  while (options_.kind == FileKind::Sequence || count() == 0) {
    const std::optional<Item> item = scanner.next();
    if (!item) break;
    addItem(in, *item, progress);
    // While the bytes are still in the reader's window.
    if (summer_ && end_ - summer_->end() >= kPageBytes) summer_->add(in, end_);
    if (progress != nullptr && count() % kItemsPerReport == 0) progress->report(end_);
  }
  if (summer_) summer_->add(in, end_);
  return scanner;
}

void IndexBuilder::addItem(Reader& in, const Item& item, Progress* progress) {
  const bool isDocument = options_.kind == FileKind::Document;
  if (item.hasTags) {
    dictionary().scanTo(in, item.span.end);
    dictionary().forgetHistoryBefore(item.span.begin);
    if (isDocument) references_.emplace(in, item.span.begin);
  }
  dictionary().skipTo(item.span.end);

  if (options_.stride != 0 && (isDocument || item.span.size() >= options_.leastNodeItem)) {
    NodePlanner(in, nodes_, options_.stride, options_.indexMin, progress).plan(item.span.begin);
  }
  if (stripes_) stripes_->add(in, item.span, dictionary_);
  items_.add(item.span.begin);
  end_ = item.span.end;
}

std::unique_ptr<FrameDraft> IndexBuilder::frame(const StripePlacing& placing) {
  if (options_.stride == 0) return std::make_unique<FrameDraft>(end_);
  nodes_.sort();
  FrameContent content{options_.stride, end_, {}, nodes_, {}, {}};
  if (options_.kind == FileKind::Sequence) content.sequence = items_.view();

  if (references_) {
    if (const auto* pointers = references_->pointerTable())
      content.pointerTable = packPointerTable(*pointers);
    if (!references_->keySets().empty()) {
      content.extensions.push_back(kShapedMapsExtension.with(packKeySets(references_->keySets())));
    }
  }
  if (std::optional<Buffer> packed = dictionary().pack(); packed && !packed->empty()) {
    content.extensions.push_back(kDictionaryExtension.with(std::move(*packed)));
  }
  if (!revisions_.empty()) {
    content.extensions.push_back(kRevisionsExtension.with(revisions_));
    appendOwnHash(content.extensions.back().bytes);
  }
  if (stripes_) stripes_->describe(content.extensions, dictionary_, placing);
  if (summer_ && count() != 0) return draftSummedFrame(std::move(content), *summer_);

  const bool worthwhile = nodeCount() != 0 || content.pointerTable || !content.extensions.empty() ||
                          (content.sequence && count() >= options_.indexMin);
  return worthwhile ? std::make_unique<FrameDraft>(content) : std::make_unique<FrameDraft>(end_);
}

}  // namespace cborseek
