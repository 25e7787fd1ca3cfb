// Runs queries in every way that threads meet, for ThreadSanitizer to watch. See scripts/tsan.mjs.
//
//   scan LOG [REQUEST-FOR-ONE-THREAD REQUEST-FOR-SEVERAL]...
#include <fcntl.h>
#include <unistd.h>

#include <future>
#include <iostream>
#include <thread>

#include "outputs/outputs.hpp"
#include "query/run/execution.hpp"
#include "read/open_source.hpp"
#include "tools/compress/compress.hpp"

namespace cborseek::threads {
namespace {

std::shared_ptr<const File> openFile(const char* path, int flags = O_RDONLY) {
  const int descriptor = open(path, flags);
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
std::shared_ptr<const Snapshot> openLog(const char* path) {
  return std::make_shared<const Snapshot>(openSource(openFile(path)), OpenOptions());
}

// Over a log in `parts` parts, with its rounds on the pool alone or also on the caller's thread.
class Query {
 public:
  Query(const std::shared_ptr<const Snapshot>& log, const Buffer& request, uint64_t parts,
        bool async)
      : execution_(request.view(), job_, makeSink),
        log_(log),
        parts_(parts),
        reverse_(Request(request.view()).options.reverse),
        async_(async) {
    addParts();
  }

  // The bytes of its rows, and then the code of the error that ended them.
  std::string answer() {
    std::string rows;
    try {
      try {
        while (advance()) {
          for (const Rows& piece : round()) rows += asText(piece.bytes.view());
        }
      } catch (const FailureInFile& failure) {
        std::rethrow_exception(failure.cause);
      }
    } catch (const Error& error) {
      rows += error.code.name;
    }
    ended_.store(true, std::memory_order_relaxed);
    return rows;
  }

  void stopMidway() {
    const Progress& progress = job_->progress;
    while (progress.done() < progress.total() / 64 + 1 && !ended_.load(std::memory_order_relaxed))
      std::this_thread::yield();
    job_->cancel();
  }

 private:
  void addParts() {
    constexpr uint64_t kPartRecords = 1500;
    const bool descends = reverse_ && execution_.picks().empty();
    for (uint64_t k = 0; k < parts_; ++k) {
      const uint64_t n = descends ? parts_ - 1 - k : k;
      execution_.add(
          {log_, {n * kPartRecords, n + 1 < parts_ ? (n + 1) * kPartRecords : kOpenEnd}});
    }
  }

  bool advance() {
    if (execution_.state() == Execution::State::WantsParts) execution_.endPass();
    if (execution_.state() == Execution::State::WantsPass) {
      execution_.startPass();
      addParts();
    }
    return execution_.state() != Execution::State::Done;
  }

  Round round() {
    if (!async_ || !execution_.isScanning()) return execution_.run();
    const auto ended = std::make_shared<std::promise<void>>();
    std::future<void> end = ended->get_future();
    execution_.start([ended] { ended->set_value(); });
    end.wait();
    return execution_.endRound();
  }

  std::shared_ptr<Job> job_ = std::make_shared<Job>();
  Execution execution_;
  std::shared_ptr<const Snapshot> log_;
  uint64_t parts_;
  bool reverse_;
  bool async_;
  // Relaxed, since an order that the test added could hide a race.
  std::atomic<bool> ended_ = false;
};

// More passes than the pool lets run, which pause for the queries and each other.
class Passes {
 public:
  explicit Passes(const char* log) {
    for (int n = 0; n < 20; ++n) {
      const auto ended = std::make_shared<std::promise<void>>();
      ends_.push_back(ended->get_future());
      const auto job = std::make_shared<Job>();
      job->postPass([log, ended, &progress = job->progress] {
        try {
          compress(openSource(openFile(log)), *openFile("/dev/null", O_WRONLY), {1, 1 << 16, 3},
                   progress);
          ended->set_value();
        } catch (const Error& error) {
          if (error.code == code::kAborted || error.code == code::kDamaged) ended->set_value();
          else ended->set_exception(std::current_exception());
        }
      });
      if (n % 2 == 1) job->cancel();
    }
  }

  void finish() {
    for (std::future<void>& end : ends_) end.get();
  }

 private:
  std::vector<std::future<void>> ends_;
};

// Four queries share a snapshot, and two are stopped. Returns how many of those ended early.
int race(const char* log, const char* serialRequest, const char* parallelRequest) {
  const std::string expected = Query(openLog(log), readFile(serialRequest), 1, false).answer();

  std::deque<Query> queries;
  std::array<std::string, 4> answers;
  {
    const auto snapshot = openLog(log);
    while (queries.size() < answers.size())
      queries.emplace_back(snapshot, readFile(parallelRequest), queries.size() % 3 == 0 ? 1 : 8,
                           queries.size() % 2 == 0);
  }
  {
    std::deque<std::jthread> threads;
    for (size_t n = 0; n < answers.size(); ++n)
      threads.emplace_back([&, n] { answers.at(n) = queries[n].answer(); });
    threads.emplace_back([&] { queries[2].stopMidway(); });
    threads.emplace_back([&] { queries[3].stopMidway(); });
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
  cborseek::sizePool(4);
  cborseek::threads::Passes passes(arguments[1]);
  int stopped = 0;
  for (int n = 2; n + 1 < count; n += 2)
    stopped += cborseek::threads::race(arguments[1], arguments[n], arguments[n + 1]);
  passes.finish();
  std::cerr << (count - 2) / 2 << " queries agree, and " << stopped << " runs were stopped midway";
  return stopped == 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
