// Launches a chain's rounds with the launch code of smooth or conv.
#pragma once

#include "kernels/conv/enqueue.hpp"
#include "kernels/enhance/tuning.hpp"

namespace gtune::enhance {

/// One call's frames, and where its launches go.
struct Call {
  runtime::Backend& backend;
  std::int64_t frames;
  runtime::Stream stream;
};

/// What the last pass does with its pixels; see cuda/sinks.cuh.
struct Sink {
  const char* type;
  std::byte* memory;
};

class Filtering {
 public:
  /// Memory for the rounds' own use.
  struct Memory {
    std::byte* spare;    ///< One spare frame for each frame, if there are several passes.
    std::byte* scratch;  ///< Used by conv's job.
    std::byte* kept;
  };

  Filtering(const Problem& problem, const Tuning& tuning)
      : whole_{smoothing_of(problem)}, smoothing_{tuning.smoothing} {
    const auto convolution = convolution_of(problem);
    if (!convolution) return;
    const conv::Tuning convolving = tuning.plain != 0 ? baseline_convolving(*convolution) : tuning.convolving;
    round_ = conv::job_of(*convolution, convolving);
    if (tuning.variant != Variant::kFused) return;
    for (const bool aligned : {false, true})
      last_round_.push_back(conv::launches_of(*convolution, convolving, aligned).front());
  }

  /// The job that does one round with conv. It is empty if smooth does the rounds.
  [[nodiscard]] const runtime::Job& conv_round() const { return round_; }
  [[nodiscard]] int passes() const {
    return by_conv() ? whole_.rounds : smooth::pass_count(whole_, smoothing_);
  }

  void enqueue(const Call& call, const std::byte* in, std::byte* out, const Memory& memory) const {
    enqueue_rounds(call, whole_.rounds, in, out, memory);
  }

  /// Only the last pass writes `out`. Earlier passes alternate between the spare frames and `between`, which
  /// may be `out`.
  void enqueue_fused(const Call& call, const std::byte* in, std::byte* between, std::byte* out,
                     const Memory& memory, const Sink& sink) const {
    const int last_rounds = whole_.rounds / std::max(passes(), 1);
    if (last_rounds < whole_.rounds) {
      enqueue_rounds(call, whole_.rounds - last_rounds, in, memory.spare,
                     {between, memory.scratch, memory.kept});
      in = memory.spare;
    }
    if (by_conv()) {
      conv::Launch launch = last_round_[runtime::are_aligned(in, out) ? 1 : 0];
      launch.kernel = with_sink(launch.kernel, "kernels/enhance/cuda/fused_conv.cuh", sink);
      launch.pass.shared_start = histogram::kTableBytes;
      conv::enqueue_launch(call.backend, launch, launch.pass, in, out, memory.kept, call.frames, call.stream,
                           sink.memory);
      return;
    }
    smooth::Launch launch =
        smooth::launches::register_tile(whole_, smoothing_for({{in}, {out}}), last_rounds);
    launch.kernel = with_sink(launch.kernel, "kernels/enhance/cuda/fused_smooth.cuh", sink);
    const auto sink_offset = static_cast<unsigned>(launch.geometry.shared_bytes);
    launch.geometry.shared_bytes += histogram::kTableBytes;
    smooth::enqueue_pass(call.backend, launch, in, out, smooth::image_bytes(whole_), call.frames, call.stream,
                         sink.memory, sink_offset);
  }

 private:
  [[nodiscard]] bool by_conv() const { return round_.enqueue != nullptr; }

  /// Rows that are not aligned for a tile take the default tile, if that is deep enough. A second kernel for
  /// each winner would add a quarter to the time that a header takes to compile.
  [[nodiscard]] smooth::Tuning smoothing_for(const runtime::Buffers& buffers) const {
    const smooth::Tuning own = smooth::for_alignment(smoothing_, whole_, buffers);
    smooth::Tuning usual = smooth::default_tuning(whole_.arithmetic);
    if (own.vector == smoothing_.vector || own.depth > usual.depth) return own;
    usual.depth = own.depth;
    usual.vector = own.vector;
    usual.regroup = own.regroup;
    return usual;
  }

  /// "gtune::conv::name<A>" becomes "gtune::enhance::name<gtune::enhance::Sink, A>".
  static runtime::Kernel with_sink(const runtime::Kernel& kernel, const char* file, const Sink& sink) {
    const std::string& text = kernel.expression;
    const std::size_t arguments = text.find('<') + 1;
    const std::size_t name = text.rfind(':', arguments) + 1;
    return {file, "gtune::enhance::" + text.substr(name, arguments - name) + "gtune::enhance::" + sink.type +
                      ", " + text.substr(arguments)};
  }

  /// The passes alternate between `out` and the spare frames, so that the last one lands in `out`.
  void enqueue_rounds(const Call& call, int rounds, const std::byte* in, std::byte* out,
                      const Memory& memory) const {
    if (!by_conv()) {
      const runtime::Buffers buffers{{in}, {out}, memory.spare};
      smooth::enqueue(call.backend, smoothing_for(buffers),
                      {whole_.arithmetic, whole_.width, whole_.height, rounds}, buffers, call.frames,
                      call.stream);
      return;
    }
    for (int left = rounds; left > 0; --left) {
      std::byte* to = left % 2 == 1 ? out : memory.spare;
      round_.enqueue(call.backend, {{in}, {to}, memory.scratch, memory.kept}, call.frames, call.stream);
      in = to;
    }
  }

  smooth::Problem whole_;
  smooth::Tuning smoothing_;
  runtime::Job round_;
  std::vector<conv::Launch> last_round_;  ///< One launch for unaligned buffers, and one for aligned.
};

}  // namespace gtune::enhance
