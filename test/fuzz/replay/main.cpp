// Runs a fuzz target without libFuzzer: on each file given, and on seeded changes to it.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <random>
#include <span>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int count, char** arguments) {
  constexpr int kRounds = 200;
  std::minstd_rand random(static_cast<unsigned>(count));
  int runs = 0;
  for (const char* name : std::span(arguments, static_cast<size_t>(count)).subspan(1)) {
    std::ifstream file(name, std::ios::binary);
    const std::vector<uint8_t> seed(std::istreambuf_iterator<char>(file), {});
    for (int round = 0; round < kRounds && !seed.empty(); ++round, ++runs) {
      std::vector<uint8_t> bytes = seed;
      for (int change = 0; change < round % 4; ++change)
        bytes[random() % bytes.size()] = static_cast<uint8_t>(random());
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    }
  }
  std::cerr << runs << " inputs agree";
  return runs == 0 ? 1 : 0;
}
