// The exported header beside its peers. scripts/benchmark tunes these workloads, exports, builds and runs it.
#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>
#include <map>
#include <string>

#include "kernels/runtime/handles.hpp"
#include "tests/benchmarks/frames.hpp"

namespace exported {
namespace {

namespace runtime = gtune::runtime;

constexpr int kCardRepetitions = 7;
/// A link that other machines share is far noisier than the card.
constexpr int kHostRepetitions = 41;
constexpr std::size_t kStreamedFrames = 64;
constexpr Shape kStreamed{Pixel::kU8, 1920, 1080, 10, 1};

using Enqueue = std::function<void(cudaStream_t)>;

/// Takes one sample, in seconds, and may add counters.
using Sampler = std::function<double(benchmark::State&)>;

/// The sampler is made on first use and kept, so that repetitions can be interleaved.
void add(const std::string& name, const std::function<Sampler()>& make) {
  const auto sampler = std::make_shared<Sampler>();
  benchmark::RegisterBenchmark(name.c_str(),
                               [=](benchmark::State& state) {
                                 if (!*sampler) *sampler = make();
                                 while (state.KeepRunning()) state.SetIterationTime((*sampler)(state));
                               })
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(name.rfind("stream", 0) == 0 ? kHostRepetitions : kCardRepetitions)
      ->Unit(benchmark::kMicrosecond);
}

runtime::OwnedStream make_stream() {
  runtime::OwnedStream stream;
  check(runtime::create(stream));
  return stream;
}

/// Calls replayed back to back as a graph of about 2 ms, with a warm L2.
class Replay {
 public:
  explicit Replay(const Enqueue& call) {
    check(runtime::create(start_, cudaEventDefault));
    check(runtime::create(stop_, cudaEventDefault));
    call(stream_.get());
    record(call);
    calls_ += static_cast<int>(2e-3 / seconds());
    record(call);
  }

  /// The first launch brings the data back into L2.
  double seconds() {
    check(cudaGraphLaunch(graph_.get(), stream_.get()));
    check(cudaEventRecord(start_.get(), stream_.get()));
    check(cudaGraphLaunch(graph_.get(), stream_.get()));
    check(cudaEventRecord(stop_.get(), stream_.get()));
    check(cudaEventSynchronize(stop_.get()));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return milliseconds * 1e-3 / calls_;
  }

 private:
  void record(const Enqueue& call) {
    check(runtime::capture(graph_, stream_.get(), [&] {
      for (int i = 0; i < calls_; ++i) call(stream_.get());
      return cudaGetLastError();
    }));
  }

  runtime::OwnedStream stream_ = make_stream();
  runtime::OwnedEvent start_;
  runtime::OwnedEvent stop_;
  runtime::OwnedGraph graph_;
  int calls_ = 2;
};

/// One frame's buffers on the card, shared by all that are timed on it.
PeerBuffers buffers_for(const Shape& shape) {
  static std::map<std::pair<Pixel, std::size_t>, std::array<Buffer, 3>> made;
  const std::size_t bytes = frame_bytes(shape);
  auto& [in, scratch, out] = made[{shape.pixel, bytes}];
  if (!in) {
    in = random_frames(shape, 1, Memory::kDevice);
    scratch = allocate(Memory::kDevice, bytes);
    out = allocate(Memory::kDevice, bytes);
  }
  return {in.get(), scratch.get(), out.get()};
}

Sampler tuned_kernel(const Shape& shape) {
  const std::shared_ptr<AnyPlan> plan = make_plan(shape);
  const PeerBuffers buffers = buffers_for(shape);
  check(cudaMemset(buffers.out, 0xff, frame_bytes(shape)));
  check(plan->run(buffers.in, buffers.out, nullptr));
  require_right(shape, buffers.in, buffers.out);
  return [shape, plan, buffers](benchmark::State& state) {
    const double seconds =
        Replay{[&](cudaStream_t stream) { check(plan->run(buffers.in, buffers.out, stream)); }}.seconds();
    state.counters["GCells/s"] = 1e-9 * shape.width * shape.height * shape.rounds / seconds;
    if (const Choice choice = plan->choice(Memory::kDevice, 1); choice.exact)
      state.counters["vs_sweep"] = seconds * 1e6 / choice.swept_us;
    return seconds;
  };
}

void one_copy(const Shape& shape, const PeerBuffers& buffers, cudaStream_t stream) {
  check(cudaMemcpyAsync(buffers.out, buffers.in, frame_bytes(shape), cudaMemcpyDeviceToDevice, stream));
}

void add_kernels(const char* type, const Shape& shape) {
  const std::string name = std::string{type} + "/" + std::to_string(shape.width) + "x" +
                           std::to_string(shape.height) + "/" + std::to_string(shape.rounds) + "/";
  add(name + "gtune", [shape] { return tuned_kernel(shape); });
  const auto add_peer = [&](const char* peer, auto* rounds) {
    add(name + peer, [shape, rounds]() -> Sampler {
      return [shape, rounds, buffers = buffers_for(shape)](benchmark::State&) {
        return Replay{[&](cudaStream_t stream) { rounds(shape, buffers, stream); }}.seconds();
      };
    });
  };
  add_peer("plain", plain_rounds);
  if (npp_can_do(shape)) add_peer("npp", npp_rounds);
  add_peer("copy", one_copy);
}

/// Distinct frames in one kind of host memory, shared by all that stream them.
struct HostFrames {
  explicit HostFrames(Memory memory)
      : in{random_frames(kStreamed, kStreamedFrames, memory)},
        out{allocate(memory, kStreamedFrames * kBytes)} {}

  static const HostFrames& of(Memory memory) {
    static std::map<Memory, HostFrames> made;
    return made.try_emplace(memory, memory).first->second;
  }

  static constexpr std::size_t kBytes = frame_bytes(kStreamed);
  Buffer in;
  Buffer out;
  Buffer card = allocate(Memory::kDevice, 2 * kStreamedFrames * kBytes);
};

/// By the host's clock, for each frame, after a call to warm up.
Sampler per_frame(const std::function<void()>& call) {
  return [call](benchmark::State&) {
    constexpr int kCalls = 3;
    call();
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < kCalls; ++i) call();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count() / kCalls /
           kStreamedFrames;
  };
}

Sampler tuned_stream(Memory memory) {
  const HostFrames& frames = HostFrames::of(memory);
  const auto call = [&frames, plan = std::shared_ptr{make_plan(kStreamed)}] {
    check(plan->run_host(frames.in.get(), frames.out.get(), kStreamedFrames));
  };
  call();
  for (std::size_t at = 0; at < kStreamedFrames * HostFrames::kBytes; at += 9 * HostFrames::kBytes) {
    require_right(kStreamed, frames.in.get() + at, frames.out.get() + at);
  }
  return per_frame(call);
}

/// With two streams the frames go up while others come down; with one, each goes up and then down.
Sampler bare_copies(Memory memory, int streams) {
  const HostFrames& frames = HostFrames::of(memory);
  const std::shared_ptr<CUstream_st> up = make_stream();
  const std::shared_ptr<CUstream_st> down = streams == 2 ? make_stream() : up;
  return per_frame([&frames, up, down] {
    constexpr std::size_t kAll = kStreamedFrames * HostFrames::kBytes;
    for (std::size_t at = 0; at < kAll; at += HostFrames::kBytes) {
      check(cudaMemcpyAsync(frames.card.get() + at, frames.in.get() + at, HostFrames::kBytes,
                            cudaMemcpyHostToDevice, up.get()));
      check(cudaMemcpyAsync(frames.out.get() + at, frames.card.get() + kAll + at, HostFrames::kBytes,
                            cudaMemcpyDeviceToHost, down.get()));
    }
    check(cudaDeviceSynchronize());
  });
}

void add_all() {
  for (const auto& [type, pixel] :
       {std::pair{"u8", Pixel::kU8}, {"f32", Pixel::kF32}, {"f64", Pixel::kF64}}) {
    for (const Shape& shape : {Shape{pixel, 1920, 1080, 10},
                               {pixel, 8192, 8192, 10},
                               {pixel, 1921, 1081, 10},
                               {pixel, 1080, 1920, 10},
                               {pixel, 1920, 1080, 7},
                               {pixel, 1920, 1080, 25}}) {
      add_kernels(type, shape);
    }
  }
  add_kernels("f64", {Pixel::kF64, 8192, 8192, 32});
  add("stream/pinned/gtune", [] { return tuned_stream(Memory::kPinned); });
  add("stream/pinned/steady_copies", [] { return bare_copies(Memory::kPinned, 2); });
  add("stream/pageable/gtune", [] { return tuned_stream(Memory::kPageable); });
  add("stream/pageable/round_trip", [] { return bare_copies(Memory::kPageable, 1); });
}

}  // namespace
}  // namespace exported

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  exported::add_all();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "smooth_benchmark: %s\n", error.what());
  return 1;
}
