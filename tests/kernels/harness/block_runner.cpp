#include "tests/kernels/harness/block_runner.hpp"

#include <memory>
#include <vector>

#include "kernels/common/intrinsics.cuh"
#include "tests/kernels/harness/cuda_words.hpp"
#include "tests/kernels/harness/fiber.hpp"

namespace gtune::harness {
namespace {

enum class State : std::uint8_t { kReady, kAtShuffle, kAtWarpBarrier, kAtBlockBarrier, kFinished };
constexpr auto names_of(State /*tag*/) {
  return names("ready", "at a shuffle", "at a warp barrier", "at a block barrier", "finished");
}

/// What a shuffle gets from a lane that takes no part: a NaN in every precision.
constexpr std::uint64_t kUndefined = ~std::uint64_t{0};

/// Unwinds a thread whose block has deadlocked.
struct Abandoned {};

struct Thread {
  explicit Thread(std::function<void()> task) : fiber{std::move(task)} {}

  Index index;
  State state = State::kFinished;
  std::uint64_t offered = 0;
  std::size_t source_lane = 0;
  std::uint64_t received = 0;
  Fiber fiber;
};

using Threads = std::span<const std::unique_ptr<Thread>>;

class Scheduler {
 public:
  void run(const std::function<void()>& kernel, const runtime::Extent& block, void* shared, Turns& turns) {
    kernel_ = &kernel;
    shared_ = shared;
    const Threads threads = ready_threads(block);
    std::vector<std::size_t> warps(divide_up<std::size_t>(threads.size(), kWarpSize));
    do {
      turns.deal(warps);
      for (const std::size_t warp : warps) {
        const Threads rest = threads.subspan(warp * kWarpSize);
        run_to_block_barrier(rest.first(smaller<std::size_t>(rest.size(), kWarpSize)), turns);
      }
    } while (release(threads));
  }

  Thread& wait(State state) {
    Thread& thread = *running_;
    thread.state = state;
    thread.fiber.suspend();
    if (abandoning_) throw Abandoned{};
    return thread;
  }

  [[nodiscard]] Thread& running() const { return *running_; }
  [[nodiscard]] void* shared() const { return shared_; }

 private:
  Threads ready_threads(const runtime::Extent& block) {
    const unsigned count = block.x * block.y * block.z;
    while (pool_.size() < count) pool_.push_back(std::make_unique<Thread>([this] { call_kernel(); }));
    for (unsigned i = 0; i < count; ++i) {
      pool_[i]->index = {i % block.x, i / block.x % block.y, i / block.x / block.y};
      pool_[i]->state = State::kReady;
    }
    return Threads{pool_}.first(count);
  }

  void call_kernel() {
    try {
      if (!abandoning_) (*kernel_)();
    } catch (const Abandoned&) {
      // The scheduler reports the deadlock.
    }
    running_->state = State::kFinished;
  }

  void resume(Thread& thread) {
    running_ = &thread;
    threadIdx = thread.index;
    thread.fiber.resume();
  }

  void run_to_block_barrier(Threads warp, Turns& turns) {
    std::array<std::size_t, kWarpSize> storage{};
    const std::span lanes{storage.data(), warp.size()};
    for (;;) {
      turns.deal(lanes);
      for (const std::size_t lane : lanes) {
        if (warp[lane]->state == State::kReady) resume(*warp[lane]);
      }
      const State state = meeting_point(warp);
      if (state == State::kAtBlockBarrier || state == State::kFinished) return;
      if (state == State::kAtShuffle) shuffle(warp);
      release(warp);
    }
  }

  /// Where all live lanes wait. As on a GPU, nobody waits for a thread that has returned.
  State meeting_point(Threads warp) {
    State point = State::kFinished;
    for (const auto& lane : warp) {
      if (lane->state == State::kFinished || lane->state == point) continue;
      if (point != State::kFinished) report_deadlock(*lane, point);
      point = lane->state;
    }
    return point;
  }

  [[noreturn]] void report_deadlock(const Thread& stray, State others) {
    const std::string message = "deadlock: thread (" + std::to_string(stray.index.x) + ", " +
                                std::to_string(stray.index.y) + ") waits " + std::string{name(stray.state)} +
                                ", and others of its warp " + std::string{name(others)};
    abandoning_ = true;
    for (const auto& thread : pool_) {
      if (thread->state != State::kFinished) resume(*thread);
    }
    abandoning_ = false;
    throw LaunchError{message};
  }

  static void shuffle(Threads warp) {
    for (const auto& lane : warp) {
      const std::size_t source = lane->source_lane;
      const bool takes_part = source < warp.size() && warp[source]->state == State::kAtShuffle;
      lane->received = takes_part ? warp[source]->offered : kUndefined;
    }
  }

  /// False if all have finished.
  static bool release(Threads threads) {
    bool any = false;
    for (const auto& thread : threads) {
      if (thread->state == State::kFinished) continue;
      thread->state = State::kReady;
      any = true;
    }
    return any;
  }

  const std::function<void()>* kernel_ = nullptr;
  void* shared_ = nullptr;
  Thread* running_ = nullptr;
  bool abandoning_ = false;
  std::vector<std::unique_ptr<Thread>>
      pool_;  ///< Kept between blocks: new stacks cost more than most kernels.
};

Scheduler& scheduler() {
  static Scheduler instance;
  return instance;
}

}  // namespace

void run_block(const std::function<void()>& kernel, const runtime::Extent& block, void* shared_memory,
               Turns& turns) {
  scheduler().run(kernel, block, shared_memory, turns);
}

}  // namespace gtune::harness

void* gtune::block_shared_memory() { return harness::scheduler().shared(); }
void gtune::sync_block() { harness::scheduler().wait(harness::State::kAtBlockBarrier); }
void gtune::sync_warp() { harness::scheduler().wait(harness::State::kAtWarpBarrier); }

std::uint64_t gtune::exchange_in_warp(std::uint64_t value, int lane) {
  harness::Thread& thread = harness::scheduler().running();
  thread.offered = value;
  thread.source_lane = static_cast<std::size_t>(lane);
  return harness::scheduler().wait(harness::State::kAtShuffle).received;
}
