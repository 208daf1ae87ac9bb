// How every benchmark times. A name is FAMILY/CASE/CONTENDER, and gtune's own contender is `gtune`.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "tests/export/memory.hpp"

namespace exported {

using Enqueue = std::function<void(cudaStream_t)>;

/// Takes one sample, in seconds, and may add counters.
using Sampler = std::function<double(benchmark::State&)>;

enum class TimedBy : std::uint8_t { kGpu, kHost };

/// Each family's benchmark defines this, and calls `add` from it.
void add_all();

/// The sampler is made on first use and kept, so that repetitions can be interleaved.
void add(const std::string& name, TimedBy clock, const std::function<Sampler()>& make);

/// One call's time, from calls replayed back to back as a graph of about 2 ms, with a warm L2.
Sampler on_gpu(const Enqueue& call);
/// The same for a plan's `run`, with `vs_sweep`, its time over the sweep's, if it was tuned for just this.
Sampler plan_on_gpu(const std::shared_ptr<AnyPlan>& plan, std::int64_t batch, Inputs in, void* out);

/// By the host's clock and for each frame, after a call to warm up.
Sampler on_host(const std::function<void()>& call, std::size_t frames);

/// Bytes of noise, distinct for each seed.
Buffer random_bytes(Memory memory, std::size_t bytes, std::uint64_t seed = 1);

/// Distinct frames in host memory, and room for as many results.
struct HostFrames {
  HostFrames(Memory memory, std::size_t frame_bytes, std::size_t frame_count)
      : bytes{frame_bytes},
        count{frame_count},
        in{random_bytes(memory, bytes * count)},
        out{allocate(memory, bytes * count)} {}

  std::size_t bytes;
  std::size_t count;
  Buffer in;
  Buffer out;
};

/// The frames' copies with no kernel. With two streams they go up while others come down; with one, each goes
/// up and then down.
Sampler bare_copies(const HostFrames& frames, int streams);

}  // namespace exported
