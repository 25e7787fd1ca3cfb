// Runs queries in every way that threads meet, for ThreadSanitizer to watch. See scripts/tsan.mjs.
//
//   scan [--stripes] LOG [REQUEST-FOR-ONE-THREAD REQUEST-FOR-SEVERAL]...
//
// With --stripes, the log has several stripes. They are built again while the queries run, and each
// query must read the columns of more than one.
#include <fcntl.h>
#include <unistd.h>

#include <future>
#include <iostream>
#include <thread>

#include "outputs/outputs.hpp"
#include "query/run/execution.hpp"
#include "read/open_source.hpp"
#include "read/opening.hpp"
#include "tools/compress/compress.hpp"
#include "write/recipe.hpp"
#include "write/stripe/soundness.hpp"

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
  return openSnapshot(openSource(openFile(path)), OpenOptions());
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

  // How many stripes it would read the columns of.
  size_t stripesUsed() {
    std::set<size_t> stripes;
    for (const Stretch& stretch : execution_.explain({log_}).stretches) {
      if (stretch.route != Route::Records) stripes.insert(stretch.stripe);
    }
    return stripes.size();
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
    const bool descends = reverse_ && !execution_.picks();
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

// Indexes a log's records again, while the pool builds their stripes.
void rebuildStripes(const char* path) {
  const Buffer file = readFile(path);
  const std::shared_ptr<const Snapshot> log = openLog(path);
  const Stripes stored(*log);
  const auto fed = [&](DataHome home, uint64_t end) {
    Recipe recipe;
    recipe.home = std::move(home);
    std::unique_ptr<IndexBuilder> builder = startBuilder(recipe, 0);
    builder->add(file.view().first(end));
    return builder;
  };
  const uint64_t firstEnd = stored.heads().front().bytes().end;

  // The pool reads the file, and this thread takes whatever steps are left at the end.
  const Buffer frame = fed({openFile(path)}, log->data().end)->frame()->bytes();
  if (asText(frame.view()) != asText(file.view().subspan(log->data().end)))
    throw std::runtime_error("the frame differs from the writer's");

  // The pool alone builds this one, from bytes in memory.
  const std::unique_ptr<IndexBuilder> patient = fed({}, firstEnd);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (patient->stripes()->store(false).size() == 0) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("the pool has built no stripe");
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  if (patient->stripes()->store(false)[0].pieceBytes() != stored.heads().front().pieceBytes())
    throw std::runtime_error("the pool's stripe differs from the writer's");

  // This one is dropped with its stripe half built.
  const std::unique_ptr<IndexBuilder> dropped = fed({}, firstEnd);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

// Checks a log's stripes as `verify` does, on the pool and its helpers.
std::future<size_t> countFaults(const char* log) {
  const auto count = std::make_shared<std::promise<size_t>>();
  std::future<size_t> result = count->get_future();
  const auto job = std::make_shared<Job>();
  job->postPass([log, count, &progress = job->progress] {
    count->set_value(faultsInStripes(*openLog(log), &progress).size());
  });
  return result;
}

void requireColumns(const char* log, const char* request) {
  if (Query(openLog(log), readFile(request), 0, false).stripesUsed() < 2)
    throw std::runtime_error(std::string(request) + " reads the columns of too few stripes");
}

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
  using namespace cborseek::threads;
  cborseek::sizePool(4);
  const bool isStriped = arguments[1] == std::string_view("--stripes");
  const int first = isStriped ? 3 : 2;
  const char* log = arguments[first - 1];

  Passes passes(log);
  std::future<void> rebuilt;
  if (isStriped) rebuilt = std::async(std::launch::async, rebuildStripes, log);
  int stopped = 0;
  for (int n = first; n + 1 < count; n += 2) {
    if (isStriped) requireColumns(log, arguments[n + 1]);
    stopped += race(log, arguments[n], arguments[n + 1]);
  }
  passes.finish();
  if (isStriped) rebuilt.get();
  if (isStriped && countFaults(log).get() != 0) throw std::runtime_error("a stripe is unsound");
  std::cerr << (count - first) / 2 << " queries agree, and " << stopped
            << " runs were stopped midway";
  return stopped == 0 ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
