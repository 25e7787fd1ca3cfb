// Runs queries in every way that threads meet, for ThreadSanitizer to watch. See scripts/tsan.mjs.
//
//   scan LOG [REQUEST-FOR-ONE-THREAD REQUEST-FOR-SEVERAL]...
#include <fcntl.h>
#include <unistd.h>

#include <iostream>
#include <thread>

#include "read/open_source.hpp"
#include "query/run/execution.hpp"

namespace cborseek::threads {
namespace {

std::shared_ptr<const File> openFile(const char* path) {
  const int descriptor = open(path, O_RDONLY);
  auto file = std::make_shared<const File>(descriptor);
  close(descriptor);
  return file;
}

Buffer readFile(const char* path) {
  const std::shared_ptr<const File> file = openFile(path);
  Buffer bytes;
  file->read(0, {bytes.extend(file->size()), file->size()});
  return bytes;
}

// A new snapshot has yet to scan its items, load its summaries and decompress its frames.
RecordList openLog(const char* path) {
  return {std::make_shared<const Snapshot>(openSource(openFile(path)), OpenOptions()), {}, {}};
}

class Query {
 public:
  Query(RecordList records, const Buffer& request) : execution_(request.view()) {
    execution_.start(std::move(records), {0, kOpenEnd});
  }

  // The bytes of its rows, and then the code of the error that ended them.
  std::string answer() {
    std::string rows;
    try {
      while (!execution_.listDone()) rows += asText(execution_.step(progress_).bytes.view());
      if (execution_.groupCount() != 0) rows += asText(execution_.groupRows().bytes.view());
    } catch (const Error& error) {
      rows += error.code.name;
    }
    ended_.store(true, std::memory_order_relaxed);
    return rows;
  }

  // As a loop that is left does.
  void close() {
    stopMidway([this] { execution_.cancel(); });
  }
  // As a signal does.
  void abort() {
    stopMidway([this] { progress_.cancel(); });
  }

 private:
  void stopMidway(const std::function<void()>& stop) {
    while (progress_.done() < progress_.total() / 8 + 1 && !ended_.load(std::memory_order_relaxed))
      std::this_thread::yield();
    stop();
  }

  Execution execution_;
  Progress progress_;
  // Relaxed, since an order that the test added could hide a race.
  std::atomic<bool> ended_ = false;
};

// Four queries share a snapshot, and two are stopped. Returns how many of those ended early.
int race(const char* log, const char* serialRequest, const char* parallelRequest) {
  const std::string expected = Query(openLog(log), readFile(serialRequest)).answer();

  std::deque<Query> queries;
  std::array<std::string, 4> answers;
  {
    const RecordList records = openLog(log);
    while (queries.size() < answers.size())
      queries.emplace_back(records, readFile(parallelRequest));
  }
  {
    std::deque<Thread> threads;
    for (size_t n = 0; n < answers.size(); ++n)
      threads.emplace_back([&, n] { answers.at(n) = queries[n].answer(); });
    threads.emplace_back([&] { queries[2].close(); });
    threads.emplace_back([&] { queries[3].abort(); });
  }

  const std::string_view aborted = code::kAborted.name;
  int stopped = 0;
  for (size_t n = 0; n < answers.size(); ++n) {
    const std::string_view answer = answers.at(n);
    const bool endedEarly = n >= 2 && answer.ends_with(aborted);
    stopped += endedEarly ? 1 : 0;
    if (endedEarly ? !expected.starts_with(answer.substr(0, answer.size() - aborted.size()))
                   : answer != expected) {
      throw std::runtime_error(std::string(parallelRequest) + " differs from one thread's answer");
    }
  }
  return stopped;
}

}  // namespace
}  // namespace cborseek::threads

int main(int count, char** arguments) try {
  int stopped = 0;
  for (int n = 2; n + 1 < count; n += 2)
    stopped += cborseek::threads::race(arguments[1], arguments[n], arguments[n + 1]);
  std::cerr << (count - 2) / 2 << " queries agree, and " << stopped << " runs were stopped midway";
  return stopped == 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
