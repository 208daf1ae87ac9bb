#include "tests/export/ordering.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <thread>

#include "kernels/runtime/handles.hpp"

namespace exported {
namespace {

using namespace std::chrono_literals;
using gtune::runtime::OwnedEvent;
using gtune::runtime::OwnedGraph;
using gtune::runtime::OwnedStream;

OwnedStream new_stream() {
  OwnedStream stream;
  check(gtune::runtime::create(stream));
  return stream;
}

/// Holds back what follows it on a stream, until it is opened or a time has passed.
class Gate {
 public:
  explicit Gate(cudaStream_t stream, std::chrono::milliseconds timeout = 2s) : timeout_{timeout} {
    check(cudaLaunchHostFunc(
        stream, [](void* gate) { static_cast<Gate*>(gate)->wait(); }, this));
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() {
    open_.set_value();
    static_cast<void>(cudaDeviceSynchronize());
  }

  [[nodiscard]] bool was_passed() const { return was_passed_; }

  /// Work that is not ordered has time to finish first.
  [[nodiscard]] testing::AssertionResult holds_back(cudaStream_t other) const {
    std::this_thread::sleep_for(20ms);
    if (cudaStreamQuery(other) == cudaSuccess && !was_passed_)
      return testing::AssertionFailure() << "the later call finished first";
    int driver = 0;
    check(cudaDriverGetVersion(&driver));
    if (was_passed_ && driver >= 12050) return testing::AssertionFailure() << "the host had to wait";
    return testing::AssertionSuccess();
  }

 private:
  void wait() {
    opened_.wait_for(timeout_);
    was_passed_ = true;
  }

  std::chrono::milliseconds timeout_;
  std::promise<void> open_;
  std::future<void> opened_ = open_.get_future();
  std::atomic<bool> was_passed_ = false;
};

/// Captures in CUDA's strictest mode, on a stream that the default stream waits for.
OwnedGraph graph_of(const std::function<void(cudaStream_t)>& enqueue) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  const OwnedStream owner{stream};
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  enqueue(stream);
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph));
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph, 0));
  check(cudaGraphDestroy(graph));
  return OwnedGraph{executable};
}

}  // namespace

Frame::Frame(const OrderingCase& given, std::uint64_t seed)
    : example_{given.family(), given.workload, seed},
      output_{allocate(Memory::kDevice, example_.output_bytes())} {
  for (const gtune::Bytes& input : example_.inputs())
    copy_bytes(inputs_.emplace_back(allocate(Memory::kDevice, input.size())).get(), input.data(),
               input.size());
}

cudaError_t Frame::run(AnyPlan& plan, cudaStream_t stream) const {
  return plan.run({inputs_.front().get(), inputs_.back().get()}, output_.get(), stream);
}

testing::AssertionResult Frame::take_result() const {
  check(cudaDeviceSynchronize());
  testing::AssertionResult result = example_.is_in(output_.get());
  check(cudaMemset(output_.get(), 0xff, example_.output_bytes()));
  check(cudaDeviceSynchronize());
  return result;
}

void Ordering::SetUp() {
  WithGpu::SetUp();
  if (IsSkipped()) return;
  plan = GetParam().make_plan();
  for (std::uint64_t seed = 0; seed < 3; ++seed) frames.emplace_back(GetParam(), seed);
}

void Ordering::before_and_after_settling(const std::function<void(int)>& scenario) {
  // A kernel's first launch loads it, which waits for the GPU.
  warm_up(1, nullptr);
  for (const int calls : {0, 40}) {
    SCOPED_TRACE(std::to_string(calls) + " calls on one stream came first");
    plan = GetParam().make_plan();
    scenario(calls);
    EXPECT_TRUE(frames[0].take_result());
    EXPECT_TRUE(frames[1].take_result());
  }
}

void Ordering::warm_up(int calls, cudaStream_t stream) {
  for (int call = 0; call < calls; ++call) check(frames[2].run(*plan, stream));
  check(cudaStreamSynchronize(stream));
}

TEST_P(Ordering, SixtyFramesOnThreeStreamsInTurnAreRight) {
  const std::array streams{new_stream(), new_stream(), new_stream()};
  int wrong = 0;
  for (int turn = 0; turn < 20; ++turn) {
    {
      // The gates open together, so that the calls would overlap if they were not ordered.
      const Gate gate{streams[0].get(), 5ms};
      OwnedEvent opened;
      check(gtune::runtime::create(opened));
      check(cudaEventRecord(opened.get(), streams[0].get()));
      for (std::size_t i = 0; i < frames.size(); ++i) {
        check(cudaStreamWaitEvent(streams[i].get(), opened.get()));
        check(frames[i].run(*plan, streams[i].get()));
      }
    }
    for (const Frame& frame : frames) wrong += frame.take_result() ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

TEST_P(Ordering, ACallWaitsForOneOnAnotherStream) {
  const OwnedStream own = new_stream();
  for (cudaStream_t first : {own.get(), cudaStream_t{}}) {
    before_and_after_settling([&](int calls) {
      const OwnedStream second = new_stream();
      warm_up(calls, first);
      const Gate gate{first};
      check(frames[0].run(*plan, first));
      check(frames[1].run(*plan, second.get()));
      EXPECT_TRUE(gate.holds_back(second.get()));
    });
  }
}

TEST_P(Ordering, ACallWaitsForOneOnAStreamThatWasDestroyed) {
  before_and_after_settling([&](int calls) {
    OwnedStream stream = new_stream();
    warm_up(calls, stream.get());
    const Gate gate{stream.get()};
    check(frames[0].run(*plan, stream.get()));
    stream.reset();
    // The new stream may get the old stream's handle.
    stream = new_stream();
    check(frames[1].run(*plan, stream.get()));
    EXPECT_TRUE(gate.holds_back(stream.get()));
  });
}

TEST_P(Ordering, ThePerThreadStreamsOfTwoThreadsAreTwoStreams) {
  before_and_after_settling([&](int calls) {
    warm_up(calls, cudaStreamPerThread);
    const Gate gate{cudaStreamPerThread};
    check(frames[0].run(*plan, cudaStreamPerThread));
    std::promise<void> checked;
    const std::jthread other{[&] {
      EXPECT_EQ(frames[1].run(*plan, cudaStreamPerThread), cudaSuccess);
      EXPECT_TRUE(gate.holds_back(cudaStreamPerThread));
      checked.set_value();
    }};
    checked.get_future().wait();
  });
}

TEST_P(Ordering, RunHostWaitsForRun) {
  before_and_after_settling([&](int calls) {
    const Example& example = frames[2].example();
    const Inputs in{example.inputs().front().data(), example.inputs().back().data()};
    gtune::Bytes out(example.output_bytes());
    check(plan->run_host(in, out.data(), 1));
    const OwnedStream stream = new_stream();
    warm_up(calls, stream.get());
    const Gate gate{stream.get(), 100ms};
    check(frames[0].run(*plan, stream.get()));
    check(plan->run_host(in, out.data(), 1));
    EXPECT_TRUE(gate.was_passed());
    EXPECT_TRUE(example.is_in(out.data()));
    check(frames[1].run(*plan, nullptr));
  });
}

TEST_P(Ordering, ThreadsMayCallAtOnce) {
  {
    std::vector<std::jthread> threads;
    for (const Frame& frame : frames) {
      threads.emplace_back([&] {
        for (int call = 0; call < 50; ++call) EXPECT_EQ(frame.run(*plan, cudaStreamPerThread), cudaSuccess);
        frame.example().expect_from(*plan, Memory::kPageable);
      });
    }
  }
  for (const Frame& frame : frames) EXPECT_TRUE(frame.take_result());
}

TEST_P(Ordering, GraphsRunBesideEachOtherAndBesideDirectCalls) {
  const std::array streams{new_stream(), new_stream(), new_stream()};
  warm_up(40, streams[2].get());
  const auto repeating = [&](const Frame& frame) {
    return [&](cudaStream_t stream) {
      for (int call = 0; call < 20; ++call) EXPECT_EQ(frame.run(*plan, stream), cudaSuccess);
    };
  };
  const std::array graphs{graph_of(repeating(frames[0])), graph_of(repeating(frames[1]))};
  for (int turn = 0; turn < 5; ++turn) {
    for (std::size_t i = 0; i < graphs.size(); ++i) check(cudaGraphLaunch(graphs[i].get(), streams[i].get()));
    repeating(frames[2])(streams[2].get());
    for (const Frame& frame : frames) EXPECT_TRUE(frame.take_result());
  }
}

TEST_P(Ordering, BranchesOfOneGraphAreOrdered) {
  const OwnedStream branch = new_stream();
  OwnedEvent event;
  check(gtune::runtime::create(event));
  const auto follow = [&](cudaStream_t leader, cudaStream_t follower) {
    check(cudaEventRecord(event.get(), leader));
    check(cudaStreamWaitEvent(follower, event.get()));
  };
  const OwnedGraph graph = graph_of([&](cudaStream_t trunk) {
    follow(trunk, branch.get());
    EXPECT_EQ(frames[0].run(*plan, trunk), cudaSuccess);
    EXPECT_EQ(frames[1].run(*plan, branch.get()), cudaSuccess);
    cudaStreamCaptureStatus status{};
    cudaGraph_t so_far = nullptr;
    std::size_t roots = 0;
    check(cudaStreamGetCaptureInfo(trunk, &status, nullptr, &so_far));
    check(cudaGraphGetRootNodes(so_far, nullptr, &roots));
    EXPECT_EQ(roots, 1);
    follow(branch.get(), trunk);
  });
  check(cudaGraphLaunch(graph.get(), branch.get()));
  EXPECT_TRUE(frames[0].take_result());
  EXPECT_TRUE(frames[1].take_result());
}

TEST_P(Ordering, APlanMayBeDestroyedWithWorkInFlight) {
  before_and_after_settling([&](int calls) {
    const OwnedStream stream = new_stream();
    const OwnedGraph graph =
        graph_of([&](cudaStream_t capturing) { check(frames[1].run(*plan, capturing)); });
    warm_up(calls + 1, stream.get());
    const Gate gate{stream.get(), 50ms};
    check(frames[0].run(*plan, stream.get()));
    check(cudaGraphLaunch(graph.get(), stream.get()));
    plan = GetParam().make_plan();
    warm_up(1, nullptr);
  });
}

TEST_P(Ordering, AForkedChildGetsAnErrorAndCanDestroyThePlan) {
  frames[0].example().expect_from(*plan, Memory::kPageable);
  const pid_t child = fork();
  if (child == 0) {
    alarm(10);
    const bool refused = frames[0].run(*plan, nullptr) == cudaErrorInitializationError;
    plan.reset();
    _exit(refused && GetParam().make_plan()->status() == cudaErrorInitializationError ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  frames[0].example().expect_from(*plan, Memory::kPageable);
}

}  // namespace exported
