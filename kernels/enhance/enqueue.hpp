// Turns a problem and a tuning into a job.
#pragma once

#include <memory>

#include "kernels/enhance/filtering.hpp"
#include "kernels/histogram/enqueue.hpp"

namespace gtune::enhance {

/// Kept memory has room for this many frames. A larger batch is processed in groups.
constexpr std::int64_t kFramesAtOnce = histogram::kMaxSharedImages;

/// Where things lie in kept memory. All of it starts as zero.
namespace kept {
constexpr std::size_t kCounts = 0;
constexpr std::size_t kReaders = kCounts + kFramesAtOnce * histogram::kTableBytes;
constexpr std::size_t kTables = kReaders + kFramesAtOnce * sizeof(unsigned);
constexpr std::size_t kCounters = kTables + kFramesAtOnce * sizeof(Table);
constexpr std::size_t kConv = kCounters + histogram::kCounterBytes;
}  // namespace kept

class Steps {
 public:
  Steps(const Problem& problem, const Tuning& tuning)
      : curve_{problem.chain.curve},
        pixels_{static_cast<std::size_t>(problem.pixels())},
        tuning_{tuning},
        filtering_{problem, tuning} {}

  /// The job's sizes, without its functions.
  [[nodiscard]] runtime::Job sizes() const {
    runtime::Job job;
    job.input_bytes = job.output_bytes = {pixels_};
    job.scratch_bytes = scratch_frames() * padded_frame() + filtering_.conv_round().scratch_bytes;
    job.kept_bytes = kept::kConv + filtering_.conv_round().kept_bytes;
    if (tuning_.variant == Variant::kRoundTrips) job.host_scratch_bytes = pixels_ + histogram::kTableBytes;
    job.refusal = filtering_.conv_round().refusal;
    return job;
  }

  void prepare(const Call& call, runtime::Buffers buffers) const {
    call.backend.zero(buffers.kept, kept::kConv, call.stream);
    if (is_fixed())
      call.backend.copy(buffers.kept + kept::kTables, curve_.table.data(), sizeof(Table), call.stream);
    buffers.kept += kept::kConv;
    if (const auto& step = filtering_.conv_round().prepare)
      step(call.backend, buffers, call.frames, call.stream);
  }

  void enqueue(const Call& all, runtime::Buffers buffers) const {
    for (std::int64_t first = 0; first < all.frames; first += kFramesAtOnce) {
      const Call call{all.backend, std::min(all.frames - first, kFramesAtOnce), all.stream};
      const std::size_t frames_bytes = padded_frame() * static_cast<std::size_t>(call.frames);
      const Filtering::Memory memory{buffers.scratch + frames_bytes,
                                     buffers.scratch + scratch_frames() * frames_bytes,
                                     buffers.kept + kept::kConv};
      if (tuning_.variant == Variant::kFused) {
        enqueue_fused(call, buffers, memory);
      } else {
        enqueue_apart(call, buffers, memory);
      }
      buffers.inputs[0] += bytes_of(call);
      buffers.outputs[0] += bytes_of(call);
    }
  }

 private:
  static constexpr int kLoads = 2;
  static constexpr int kVectorPixels = 16;

  [[nodiscard]] bool is_fixed() const { return curve_.rule == Rule::kFixed; }
  [[nodiscard]] const char* rule_type() const {
    return curve_.rule == Rule::kEqualize ? "gtune::enhance::Equalize" : "gtune::enhance::Stretch";
  }
  [[nodiscard]] std::size_t bytes_of(const Call& call) const {
    return pixels_ * static_cast<std::size_t>(call.frames);
  }
  /// A frame's bytes, with room to shift it by less than a vector, rounded up so that the next buffer starts
  /// on a cache line.
  [[nodiscard]] std::size_t padded_frame() const {
    return divide_up<std::size_t>(pixels_ + kVectorPixels, 128) * 128;
  }
  /// Scratch holds the filtered frames, spare ones for several passes, gathered ones, and then conv's own.
  [[nodiscard]] std::size_t scratch_frames() const {
    return 1 + (filtering_.passes() > 1 ? 1 : 0) + (tuning_.gather != 0 ? 1 : 0);
  }

  /// Copies the input to the GPU, because the filter reads its halos twice, which is slow over PCIe. The copy
  /// has the same misalignment as the input, so that PCIe transfers whole vectors.
  const std::byte* gathered(const Call& call, const std::byte* in, std::byte* room) const {
    std::byte* copy = room + reinterpret_cast<std::uintptr_t>(in) % kVectorPixels;
    launch_map(call, mapping_kernel("copy_frames", std::to_string(kLoads)), in, copy);
    return copy;
  }

  void enqueue_fused(const Call& call, const runtime::Buffers& buffers,
                     const Filtering::Memory& memory) const {
    const std::byte* in = buffers.inputs[0];
    if (tuning_.gather != 0) in = gathered(call, in, memory.scratch - padded_frame() * call.frames);
    std::byte* filtered = buffers.scratch;
    if (is_fixed()) {
      filtering_.enqueue_fused(call, in, filtered, buffers.outputs[0], memory,
                               {"Mapping", buffers.kept + kept::kTables});
      return;
    }
    std::byte* counts = buffers.kept + kept::kCounts;
    filtering_.enqueue_fused(call, in, filtered, filtered, memory, {"Counting", counts});
    launch_map(call, mapping_kernel("map_by_counts", rule_type(), {kLoads}), filtered, buffers.outputs[0],
               counts, buffers.kept + kept::kReaders);
  }

  /// In the round_trips variant, each step copies its result to the host and its inputs back to the GPU. The
  /// pipeline copies the first input and the last result.
  void enqueue_apart(const Call& call, const runtime::Buffers& buffers,
                     const Filtering::Memory& memory) const {
    const auto trip = [&](std::byte* to, const std::byte* from, std::size_t bytes) {
      if (tuning_.variant == Variant::kRoundTrips) call.backend.copy(to, from, bytes, call.stream);
    };
    std::byte* filtered = buffers.scratch;
    filtering_.enqueue(call, buffers.inputs[0], filtered, memory);
    trip(buffers.host_scratch, filtered, bytes_of(call));
    trip(filtered, buffers.host_scratch, bytes_of(call));
    if (!is_fixed()) {
      std::byte* counts = buffers.kept + kept::kCounts;
      histogram::enqueue(call.backend, counting(), {static_cast<std::int64_t>(pixels_)},
                         {{filtered}, {counts}, nullptr, buffers.kept + kept::kCounters}, call.frames,
                         call.stream);
      if (tuning_.variant == Variant::kRoundTrips) {
        std::byte* host_counts = buffers.host_scratch + bytes_of(call);
        const std::size_t count_bytes = static_cast<std::size_t>(call.frames) * histogram::kTableBytes;
        trip(host_counts, counts, count_bytes);
        trip(counts, host_counts, count_bytes);
        trip(filtered, buffers.host_scratch, bytes_of(call));
      }
      call.backend.launch({"kernels/enhance/cuda/curves.cuh",
                           runtime::instantiate("gtune::enhance::tabulate", rule_type(), {})},
                          {{static_cast<unsigned>(call.frames)}, {kWarpSize}}, call.stream, counts,
                          buffers.kept + kept::kTables);
    }
    const runtime::Kernel kernel = tuning_.plain != 0
                                       ? mapping_kernel("plain_map", "unsigned char")
                                       : mapping_kernel("map_by_table", std::to_string(kLoads));
    launch_map(call, kernel, filtered, buffers.outputs[0], buffers.kept + kept::kTables,
               is_fixed() ? 0U : kBins);
  }

  [[nodiscard]] histogram::Tuning counting() const {
    if (tuning_.plain != 0) return {};
    return {tuning_.copies > 1 ? histogram::Variant::kLaneTables : histogram::Variant::kBlockTable,
            tuning_.threads,
            tuning_.blocks_per_sm,
            tuning_.copies,
            kVectorPixels,
            1,
            1};
  }

  static runtime::Kernel mapping_kernel(const std::string& name, const std::string& first,
                                        std::initializer_list<int> more = {}) {
    return {"kernels/enhance/cuda/mapping.cuh",
            runtime::instantiate(("gtune::enhance::" + name).c_str(), first.c_str(), more)};
  }

  template <class... More>
  void launch_map(const Call& call, const runtime::Kernel& kernel, const std::byte* in, std::byte* out,
                  More... more) const {
    const auto pixels = static_cast<unsigned>(pixels_);
    const auto threads = static_cast<unsigned>(tuning_.threads);
    const unsigned blocks =
        tuning_.plain != 0 ? divide_up(pixels, threads)
                           : histogram::blocks_per_image(pixels, call.frames, kVectorPixels, tuning_.threads,
                                                         tuning_.blocks_per_sm, call.backend.gpu());
    call.backend.launch(kernel, {{blocks, static_cast<unsigned>(call.frames)}, {threads}, sizeof(Table)},
                        call.stream, in, out, pixels, more...);
  }

  Curve curve_;
  std::size_t pixels_;
  Tuning tuning_;
  Filtering filtering_;
};

inline runtime::Job job_of(const Problem& problem, const Tuning& tuning) {
  if (!fits(problem, tuning)) {
    runtime::Job refused;
    refused.input_bytes = refused.output_bytes = {static_cast<std::size_t>(problem.pixels())};
    refused.refusal = "the filter does not suit this configuration";
    return refused;
  }
  const auto steps = std::make_shared<const Steps>(problem, tuning);
  runtime::Job job = steps->sizes();
  job.prepare = [steps](runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t frames,
                        runtime::Stream stream) {
    steps->prepare({backend, frames, stream}, buffers);
  };
  job.enqueue = [steps](runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t frames,
                        runtime::Stream stream) {
    steps->enqueue({backend, frames, stream}, buffers);
  };
  return job;
}

}  // namespace gtune::enhance
