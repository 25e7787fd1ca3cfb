#include "index/stripe/checkpoint_entry.hpp"

#include "index/stripe/packing.hpp"

namespace cborseek {

Probes Probes::of(Reader& in, uint64_t end) {
  constexpr uint64_t kLongestProbe = 256;
  Probes probes{};
  const uint64_t last = probes.sums.size() - 1;
  const uint64_t length =
      std::min(end, std::clamp<uint64_t>(end / probes.sums.size(), 1, kLongestProbe));
  for (uint64_t k = 0; k <= last; ++k)
    probes.sums.at(k) = sumOf(in.read((end - length) * k / last, length));
  return probes;
}

bool Probes::match(Reader& in, uint64_t end) const {
  if (end == 0 || end > in.end()) return false;
  const Probes found = of(in, end);
  size_t different = 0;
  for (size_t k = 0; k < sums.size(); ++k) different += found.sums.at(k) != sums.at(k) ? 1 : 0;
  // So few bytes, as of a log whose records are erased, leave no room for doubt.
  if (end < sums.size()) return different == 0;
  const bool endsInHole =
      found.sums.back() != sums.back() && in.byte(end - 1) == 0 && in.byte(end - 2) == 0;
  return different <= 1 && !endsInHole;
}

Buffer CheckpointEntry::pack() const {
  Buffer out;
  for (const uint64_t number : {previous, count, end, stride}) appendCount(out, number);
  appendHead(out, Kind::Bytes, sizeof probes);
  store(out.extend(sizeof probes), probes);
  appendBytes(out, sums);
  appendCount(out, anchors.size());
  for (size_t k = 0; k < anchors.size(); ++k)
    appendCount(out, anchors[k] - (k == 0 ? 0 : anchors[k - 1]));
  appendBytes(out, nodes);
  appendBytes(out, dictionary);
  for (const Piece& piece : pieces) {
    appendBytes(out, asBytes(piece.name));
    for (const uint64_t number : {piece.version, piece.size, piece.hash}) appendCount(out, number);
  }
  appendOwnHash(out);
  return out;
}

CheckpointEntry CheckpointEntry::unpack(ByteView packed) {
  constexpr uint64_t kMostBytes = uint64_t{1} << 53;
  Unpacker in(beforeOwnHash(packed));
  CheckpointEntry entry;
  entry.previous = in.count();
  entry.count = in.count(kMostBytes);
  entry.end = in.count(kMostBytes);
  entry.stride = in.count(INT32_MAX);
  const ByteView probes = in.bytes();
  Unpacker::require(probes.size() == sizeof(Probes) && entry.stride != 0 &&
                    entry.count <= entry.end);
  entry.probes = load<Probes>(probes.data());
  entry.sums = in.bytes();
  entry.anchors.resize(in.count(packed.size()));
  uint64_t anchor = 0;
  for (uint64_t& next : entry.anchors) next = anchor += in.count(entry.end - anchor);
  entry.nodes = in.bytes();
  entry.dictionary = in.bytes();
  while (!in.done())
    entry.pieces.push_back(
        {std::string(asText(in.bytes())), in.count(), in.count(kMostBytes), in.count()});
  return entry;
}

void appendNode(Buffer& out, const NodeList& nodes, const NodeList::Entry& node) {
  for (const uint64_t number :
       {node.container, node.count, uint64_t{node.width}, uint64_t{node.sorted}})
    appendCount(out, number);
  appendBytes(out, nodes.run(node));
}

void unpackNodes(ByteView packed, uint64_t end, NodeList& into) {
  for (Unpacker in(packed); !in.done();) {
    Node node{};
    node.container = in.count(end);
    node.count = in.count(end);
    const auto width = static_cast<unsigned>(in.count(sizeof(uint64_t)));
    node.sorted = in.count(1) == 1;
    Unpacker::require(std::has_single_bit(width));
    node.anchors = Anchors(in.bytes(), width, node.container);
    into.add(node);
  }
}

}  // namespace cborseek
