#include "kernels/reduce/cpu/reduce_cpu.hpp"

#include "kernels/reduce/cpu/run_rules.hpp"

namespace gtune::reduce {
namespace {

struct Call {
  CpuConfig config;
  const std::byte* in;
  std::byte* out;
  std::size_t length;
  std::size_t images;

  [[nodiscard]] std::size_t runs() const { return divide_up(length, kRunPixels); }
};

/// Reduces the runs [first, end) of the whole batch. Without `totals`, each run is a whole image and gives a
/// result.
template <class Rule>
void fold_runs(const Call& call, std::size_t first, std::size_t end, typename Rule::State* totals) {
  const std::size_t length = call.length;
  std::size_t in_image = first % call.runs() * kRunPixels;
  const auto* pixels =
      reinterpret_cast<const typename Rule::Pixel*>(call.in) + first / call.runs() * length + in_image;
  auto* results = reinterpret_cast<typename Rule::Result*>(call.out);
  for (std::size_t run = first; run < end; ++run) {
    const std::size_t count = std::min(kRunPixels, length - in_image);
    const auto total = Rule::of_run({pixels, count});
    if (totals == nullptr) {
      results[run] = Rule::result_of(total);
    } else {
      totals[run] = total;
    }
    pixels += count;
    in_image = in_image + count == length ? 0 : in_image + count;
  }
}

#if defined(__x86_64__)
/// `flatten` inlines the loops, so they are compiled again for AVX2. They are bound by memory, so AVX-512
/// would be no faster.
template <class Rule>
[[gnu::target("avx2,f16c"), gnu::flatten]] void fold_runs_avx2(const Call& call, std::size_t first,
                                                               std::size_t end,
                                                               typename Rule::State* totals) {
  fold_runs<Rule>(call, first, end, totals);
}
#endif

template <class Rule>
[[gnu::noinline]] typename Rule::State fold_totals(std::span<const typename Rule::State> totals) {
  if (totals.size() == 1) return totals[0];
  const std::size_t half = totals.size() / 2;
  return Rule::combine(fold_totals<Rule>(totals.first(half)), fold_totals<Rule>(totals.subspan(half)));
}

template <class Rule>
void reduce_with(const Call& call) {
  auto* loop = fold_runs<Rule>;
#if defined(__x86_64__)
  if (call.config.instructions != InstructionSet::kBaseline) loop = fold_runs_avx2<Rule>;
#endif
  const std::size_t runs = call.runs();
  std::vector<typename Rule::State> totals(runs > 1 ? call.images * runs : 0);
  share_out(call.config.threads, call.images * runs, [&](std::size_t first, std::size_t end) {
    loop(call, first, end, totals.empty() ? nullptr : totals.data());
  });
  auto* results = reinterpret_cast<typename Rule::Result*>(call.out);
  for (std::size_t first = 0; first < totals.size(); first += runs)
    *results++ = Rule::result_of(fold_totals<Rule>({&totals[first], runs}));
}

template <class Number, class Sum>
void reduce_pixels(Op op, const Call& call) {
  if (op == Op::kSum) return reduce_with<Sum>(call);
  if (op == Op::kMin) return reduce_with<RunExtreme<Number, Op::kMin>>(call);
  reduce_with<RunExtreme<Number, Op::kMax>>(call);
}

void reduce_batch(const Problem& problem, const Call& call) {
  switch (problem.pixel) {
    case ElementType::kU8:
      return reduce_pixels<std::uint8_t, ByteSum>(problem.op, call);
    case ElementType::kF16:
#if defined(__x86_64__)
      if (call.config.instructions != InstructionSet::kBaseline)
        return reduce_pixels<Half, HalfSum<widen_with_f16c>>(problem.op, call);
#endif
      return reduce_pixels<Half, HalfSum<widen_plainly>>(problem.op, call);
    case ElementType::kF32:
      return reduce_pixels<float, RealSum<float>>(problem.op, call);
    default:
      return reduce_pixels<double, RealSum<double>>(problem.op, call);
  }
}

}  // namespace

CpuWork cpu_job_of(const Problem& problem, const CpuConfig& config) {
  return [=](const runtime::Buffers& data, std::int64_t images) {
    reduce_batch(problem, {config, data.inputs[0], data.outputs[0], static_cast<std::size_t>(problem.length),
                           static_cast<std::size_t>(images)});
  };
}

}  // namespace gtune::reduce
