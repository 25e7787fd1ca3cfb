#include "binding/task.hpp"

#include <condition_variable>
#include <mutex>

namespace cborseek::binding {

// The tasks of one connection, and their way back to its event loop.
class Tasks {
 public:
  struct Task {
    std::shared_ptr<Job> job;
    std::string file;
    Napi::Promise::Deferred deferred;
    Finish finish{};
    std::exception_ptr failure{};
  };
  using Entry = std::list<Task>::iterator;

  Tasks(Napi::Env env, const Connection& connection)
      : connection_(connection), mailbox_(Mailbox::New(env, "cborseek", 0, 1, this)) {
    mailbox_.Unref(env);
    // Hooks run last to first, so the mailbox is still there for this one.
    env.AddCleanupHook([this] { abandon(); });
  }

  Entry add(Task task) {
    const std::scoped_lock lock(mutex_);
    if (tasks_.empty()) mailbox_.Ref(task.deferred.Env());
    return tasks_.insert(tasks_.end(), std::move(task));
  }

  Task remove(Entry entry) {
    const std::scoped_lock lock(mutex_);
    Task task = std::move(*entry);
    tasks_.erase(entry);
    if (tasks_.empty()) mailbox_.Unref(task.deferred.Env());
    return task;
  }

  void end(Entry task, Work work) {
    try {
      task->finish = work(task->job->progress);
    } catch (...) {
      task->failure = std::current_exception();
    }
    work = nullptr;
    const std::scoped_lock lock(mutex_);
    ended_.push_back(task);
    mailbox_.NonBlockingCall();
    anyEnded_.notify_all();
  }

 private:
  static void deliver(Napi::Env env, Napi::Function /*none*/, Tasks* tasks, void* /*data*/) {
    if (env == nullptr) return;
    const Task task = tasks->remove(tasks->takeEnded());
    try {
      try {
        if (task.failure) std::rethrow_exception(task.failure);
        task.deferred.Resolve(task.finish ? task.finish(env) : env.Undefined());
      } catch (const Napi::Error& error) {
        task.deferred.Reject(error.Value());
      } catch (...) {
        task.deferred.Reject(tasks->connection_.toError(std::current_exception(), task.file));
      }
    } catch (const Napi::Error&) {
      // The worker is being terminated, and runs no more JavaScript.
      return;
    }
  }
  using Mailbox = Napi::TypedThreadSafeFunction<Tasks, void, deliver>;

  Entry takeEnded() {
    const std::scoped_lock lock(mutex_);
    const auto task = ended_.front();
    ended_.pop_front();
    return task;
  }

  // Runs when a worker ends, and waits for at most one step of each job.
  void abandon() {
    std::unique_lock lock(mutex_);
    for (const Task& task : tasks_) task.job->cancel();
    anyEnded_.wait(lock, [&] { return ended_.size() == tasks_.size(); });
  }

  const Connection& connection_;
  Mailbox mailbox_;
  std::mutex mutex_;
  std::condition_variable anyEnded_;
  std::list<Task> tasks_;
  std::list<Entry> ended_;
};

namespace {

Napi::Value setPoolSize(Call& call) {
  sizePool(call.integer(0));
  return {};
}

Napi::Value createJob(Call& call) {
  return wrap(call.env(), std::make_unique<std::shared_ptr<Job>>(std::make_shared<Job>()));
}

Napi::Value pollJob(Call& call) {
  const Progress& progress = jobOf(call, 0)->progress;
  call.set(Register::A, progress.done());
  call.set(Register::B, progress.total());
  return {};
}

Napi::Value cancelJob(Call& call) {
  jobOf(call, 0)->cancel();
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<setPoolSize>("sizePool");
  exports.define<createJob>("createJob");
  exports.define<pollJob>("pollJob");
  exports.define<cancelJob>("cancelJob");
});

}  // namespace

const std::shared_ptr<Job>& jobOf(const Call& call, size_t argument) {
  return call.object<std::shared_ptr<Job>>(argument);
}

Napi::Value startSteps(const Call& call, const std::shared_ptr<Job>& job,
                       const std::function<void(Settle)>& begin) {
  Connection& connection = call.connection();
  if (!connection.tasks) connection.tasks = std::make_shared<Tasks>(call.env(), connection);
  Tasks& tasks = *connection.tasks;
  const auto task =
      tasks.add({job, std::string(call.blamed()), Napi::Promise::Deferred(call.env())});
  const Napi::Promise promise = task->deferred.Promise();
  try {
    begin([&tasks, task](Work work) { tasks.end(task, std::move(work)); });
  } catch (...) {
    tasks.remove(task);
    throw;
  }
  return promise;
}

Napi::Value startTask(const Call& call, size_t job, Work work) {
  return startSteps(call, jobOf(call, job), [&](Settle settle) {
    jobOf(call, job)->postPass([settle = std::move(settle), work = std::move(work)]() mutable {
      settle([pass = std::exchange(work, nullptr)](Progress& progress) {
        // It may have been cancelled while it waited.
        progress.mark(progress.done());
        return pass(progress);
      });
    });
  });
}

}  // namespace cborseek::binding
