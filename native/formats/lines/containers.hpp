// The logs that container runtimes keep: Docker's json-file, and the CRI's, which Kubernetes has.
#pragma once

#include "cbor/value/instant.hpp"
#include "formats/json/converter.hpp"
#include "formats/lines/line_converter.hpp"

namespace cborseek::lines {

enum class Runtime : uint8_t { Docker, Cri };

// Joins the lines that the runtime split, and unwraps a message that is a JSON object.
class ContainerConverter final : public LineConverter {
 public:
  // If the input `isContinued`, its unfinished messages wait for the converter of the next.
  ContainerConverter(Runtime runtime, const Options& options, bool isContinued);

  // Takes over the unfinished messages of the input before, which a rotation may have split.
  void follow(ContainerConverter& earlier);

 private:
  // One line of the runtime's. Long output is split over several, of which the last `ends` it.
  struct Piece {
    // A map of `time`, `stream` and whatever else the runtime adds.
    Buffer envelope;
    std::string_view time;
    std::string_view stream;
    std::string_view content;
    bool ends = false;
  };

  struct Message {
    std::string stream;
    Buffer envelope;
    Buffer content{};
    // Set if its last piece may have been all that the container wrote before it stopped.
    std::optional<Instant> mayHaveEndedAt{};
    std::optional<Instant> lastTime{};
    // Whether it has passed the limit, so that the rest of it is skipped.
    bool isDropped = false;
  };

  void take(std::span<const Line> lines) override;
  void finish(bool isCut) override;

  bool read(std::string_view line) {
    return runtime_ == Runtime::Docker ? readDocker(line) : readCri(line);
  }
  bool readDocker(std::string_view line);
  bool readCri(std::string_view line);
  void startEnvelope(size_t members);
  void takePiece(uint64_t line);
  Message& unfinishedMessage(std::optional<Instant> time);
  void write(ByteView envelope, std::string_view content);
  void writeUnfinished(Message& message);
  bool convertObject(std::string_view text, Buffer& into);

  Runtime runtime_;
  bool isContinued_;
  json::Converter json_;
  Piece piece_;
  // At most one for each stream.
  std::vector<Message> unfinished_;
  // A line of Docker's, and a message, as CBOR.
  Buffer entry_;
  Buffer record_;
};

}  // namespace cborseek::lines
