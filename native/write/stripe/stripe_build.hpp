#pragma once

#include "write/stripe/piece_choice.hpp"
#include "write/stripe/shredder.hpp"
#include "write/stripe/summary_packer.hpp"
#include "write/stripe/word_collector.hpp"

namespace cborseek {

// Appends some bytes of a log's data. Several threads call it at once.
using ReadData = std::function<void(Span, Buffer&)>;

// Makes one stripe from its records, in short steps. The result depends on nothing but those and
// the coverage.
class StripeBuild {
 public:
  // `dictionary` has the definitions that come before the stripe, and may have later ones.
  StripeBuild(std::vector<Block> blocks, const Coverage& coverage, Dictionary dictionary,
              ReadData read);

  // Runs one step, and returns whether more remain.
  bool step();
  // Call this after the last step.
  BuiltStripe result() &&;

 private:
  struct Field {
    std::string path;
    FieldValues* values;
    uint64_t spoiled;
    bool isNamed;
    std::optional<SummaryPacker> summary{};
  };

  void addBlock(size_t number);
  void addRecords(const LoadedBlock& loaded, const Block& block);
  void addNamed(const LoadedBlock& block, Row row, uint64_t offset, const Layouts::Fit* fit);
  void listFields();
  void offerField(Field& field);
  void offerWholeRecords();
  void offerFilters(PieceKind kind, const std::string& path, double worth, FilterRows rows,
                    SummaryPacker* filler);

  StripeHead head_;
  const Coverage coverage_;
  const uint64_t budget_;
  Definitions definitions_;
  const ReadData read_;

  Buffer bytes_;
  Layouts layouts_{0};
  Shredder shredder_;
  FieldValues sizes_;
  // The named fields come first, and then those whose words are wanted.
  FieldSet named_;
  std::vector<size_t> wordFields_;
  std::optional<FieldReader> reader_;
  std::vector<FieldValues> namedValues_;
  std::vector<WordCollector> words_;

  size_t steps_ = 0;
  std::deque<Field> fields_;
  PieceChoice choice_;
};

}  // namespace cborseek
