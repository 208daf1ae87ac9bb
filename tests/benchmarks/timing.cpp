#include "tests/benchmarks/timing.hpp"

#include <chrono>
#include <vector>

#include "kernels/runtime/handles.hpp"

namespace exported {
namespace {

namespace runtime = gtune::runtime;

constexpr int kGpuRepetitions = 7;
/// A link that other machines share is far noisier than the GPU.
constexpr int kHostRepetitions = 41;

runtime::OwnedStream make_stream() {
  runtime::OwnedStream stream;
  check(runtime::create(stream));
  return stream;
}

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

}  // namespace

void add(const std::string& name, TimedBy clock, const std::function<Sampler()>& make) {
  const auto sampler = std::make_shared<Sampler>();
  benchmark::RegisterBenchmark(name.c_str(),
                               [=](benchmark::State& state) {
                                 if (!*sampler) *sampler = make();
                                 while (state.KeepRunning()) state.SetIterationTime((*sampler)(state));
                               })
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(clock == TimedBy::kHost ? kHostRepetitions : kGpuRepetitions)
      ->Unit(benchmark::kMicrosecond);
}

Sampler on_gpu(const Enqueue& call) {
  return [call](benchmark::State&) { return Replay{call}.seconds(); };
}

Sampler plan_on_gpu(const std::shared_ptr<AnyPlan>& plan, std::int64_t batch, Inputs in, void* out) {
  return [=](benchmark::State& state) {
    const double seconds = Replay{[&](cudaStream_t stream) { check(plan->run(in, out, stream)); }}.seconds();
    if (const Choice choice = plan->choice(Memory::kDevice, batch); choice.exact)
      state.counters["vs_sweep"] = seconds * 1e6 / choice.swept_us;
    return seconds;
  };
}

Sampler on_host(const std::function<void()>& call, std::size_t frames) {
  return [call, frames](benchmark::State&) {
    const std::size_t calls = std::max<std::size_t>(3, 64 / frames);
    call();
    const auto start = std::chrono::steady_clock::now();
    for (std::size_t i = 0; i < calls; ++i) call();
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count() /
           static_cast<double>(calls * frames);
  };
}

Buffer random_bytes(Memory memory, std::size_t bytes, std::uint64_t seed) {
  std::vector<unsigned char> noise(bytes);
  for (unsigned char& byte : noise)
    byte = static_cast<unsigned char>((seed = seed * 6364136223846793005U + 1) >> 56U);
  Buffer buffer = allocate(memory, bytes);
  copy_bytes(buffer.get(), noise.data(), bytes);
  return buffer;
}

Sampler bare_copies(const HostFrames& frames, int streams) {
  const std::size_t all = frames.count * frames.bytes;
  const Buffer gpu = allocate(Memory::kDevice, 2 * all);
  const std::shared_ptr<CUstream_st> up = make_stream();
  const std::shared_ptr<CUstream_st> down = streams == 2 ? make_stream() : up;
  const auto call = [=] {
    for (std::size_t at = 0; at < all; at += frames.bytes) {
      check(cudaMemcpyAsync(gpu.get() + at, frames.in.get() + at, frames.bytes, cudaMemcpyHostToDevice,
                            up.get()));
      check(cudaMemcpyAsync(frames.out.get() + at, gpu.get() + all + at, frames.bytes, cudaMemcpyDeviceToHost,
                            down.get()));
    }
    check(cudaStreamSynchronize(down.get()));
    if (up != down) check(cudaStreamSynchronize(up.get()));
  };
  return on_host(call, frames.count);
}

}  // namespace exported

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  exported::add_all();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::ClearRegisteredBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "benchmark: %s\n", error.what());
  return 1;
}
