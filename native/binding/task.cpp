#include "binding/task.hpp"

namespace cborseek::binding {
namespace {

using Job = std::shared_ptr<Progress>;

class Task final : public Napi::AsyncWorker {
 public:
  Task(const Call& call, Job job, Work work)
      : AsyncWorker(call.env(), "cborseek"),
        connection_(call.connection()),
        file_(call.blamed()),
        job_(std::move(job)),
        work_(std::move(work)),
        deferred_(call.env()) {}

  Napi::Promise promise() const { return deferred_.Promise(); }

 private:
  void Execute() override {
    try {
      finish_ = work_(*job_);
    } catch (...) {
      failure_ = std::current_exception();
    }
    work_ = nullptr;
  }

  void OnOK() override {
    try {
      if (failure_) std::rethrow_exception(failure_);
      deferred_.Resolve(finish_ ? std::exchange(finish_, nullptr)(Env()) : Env().Undefined());
    } catch (const Napi::Error& error) {
      deferred_.Reject(error.Value());
    } catch (...) {
      deferred_.Reject(connection_.toError(std::current_exception(), file_));
    }
  }

  const Connection& connection_;
  std::string file_;
  Job job_;
  Work work_;
  Finish finish_;
  std::exception_ptr failure_;
  Napi::Promise::Deferred deferred_;
};

Napi::Value createJob(Call& call) {
  return wrap(call.env(), std::make_unique<Job>(std::make_shared<Progress>()));
}

Napi::Value pollJob(Call& call) {
  const Job& job = call.object<Job>(0);
  call.set(Register::A, job->done());
  call.set(Register::B, job->total());
  return {};
}

Napi::Value cancelJob(Call& call) {
  call.object<Job>(0)->cancel();
  return {};
}

const Feature kFeature([](Exports& exports) {
  exports.define<createJob>("createJob");
  exports.define<pollJob>("pollJob");
  exports.define<cancelJob>("cancelJob");
});

}  // namespace

Napi::Value startTask(const Call& call, size_t job, Work work) {
  auto task = std::make_unique<Task>(call, call.object<Job>(job), std::move(work));
  const Napi::Promise promise = task->promise();
  task->Queue();
  // A queued worker deletes itself.
  (void)task.release();
  return promise;
}

}  // namespace cborseek::binding
