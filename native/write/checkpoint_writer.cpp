#include "write/checkpoint_writer.hpp"

#include "base/xxh3.hpp"
#include "index/stripe/packing.hpp"
#include "read/revisions.hpp"

namespace cborseek {

Buffer CheckpointWriter::next(IndexBuilder& builder, const Source& log, bool lasting) {
  const Positions items = builder.items_.view();
  const std::vector<NodeList::Entry>& allNodes = builder.nodes_.entries();
  const StableSource stable(log, 0);
  Reader data(stable);
  CheckpointEntry entry;
  entry.previous = marks_.hash;
  entry.count = items.count;
  entry.end = builder.end();
  entry.stride = items.stride;
  entry.probes = Probes::of(data, entry.end);

  Buffer sums;
  if (builder.summer_) builder.summer_->appendSums(sums, marks_.end / kPageBytes);
  entry.sums = sums.view();
  for (uint64_t k = marks_.anchors; k < items.anchors.size(); ++k) {
    entry.anchors.push_back(entry.anchors.empty() ? items.anchors[k]
                                                  : entry.anchors.back() + items.anchors.delta(k));
  }
  Buffer nodes;
  for (size_t number = marks_.nodes; number < allNodes.size(); ++number)
    appendNode(nodes, builder.nodes_, allNodes[number]);
  entry.nodes = nodes.view();
  const Buffer dictionary = builder.dictionary().pack().value_or(Buffer());
  if (dictionary.size() != marks_.dictionaryBytes) entry.dictionary = dictionary.view();

  Marks reached{0, entry.end, items.anchors.size(), allNodes.size(), dictionary.size(), {}};
  Buffer pieces;
  const auto addExtension = [&](ExtensionId id, ByteView whole) {
    const std::string name(id.name);
    const ByteView added = lasting ? whole.subspan(marks_.extensionBytes[name]) : ByteView();
    reached.extensionBytes[name] = whole.size();
    entry.pieces.push_back({name, id.version, added.size(), xxh3(added)});
    pieces.append(added);
  };
  if (!builder.revisions_.empty()) addExtension(kRevisionsExtension, builder.revisions_.view());
  if (StripeWriter* stripes = builder.stripes())
    addExtension(kStripesExtension, stripes->store(false).outsideDirectory());

  const Buffer packed = entry.pack();
  Buffer out(marks_.hash == 0 ? asBytes(kCheckpointMagic) : ByteView());
  appendBytes(out, packed.view());
  out.append(pieces.view());
  reached.hash = ownHashOf(packed.view());
  if (lasting) marks_ = std::move(reached);
  return out;
}

}  // namespace cborseek
