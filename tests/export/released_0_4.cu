// A program as a user of gtune 0.4 could write it, with every family's header in one source file. That it
// compiles and links without a warning is the test. Later releases must keep it so, and never edit it.
#include <cstdio>

#include "add_tuned.h"
#include "conv_tuned.h"
#include "enhance_tuned.h"
#include "histogram_tuned.h"
#include "reduce_tuned.h"
#include "smooth_tuned.h"

using namespace gtune;
using Byte = unsigned char;

template <class Plan, class Out>
bool runs(Plan plan, const Byte* in, Out* out) {
  const smooth::Choice choice = plan.choice(smooth::Memory::kPinned, 4);
  return plan.status() == cudaSuccess && plan.run(in, out) == cudaSuccess &&
         plan.run(in, out, cudaStreamPerThread) == cudaSuccess && plan.run_host(in, out) == cudaSuccess &&
         plan.run_host(in, out, 2) == cudaSuccess && (choice.winner >= 0 || !choice.exact) &&
         plan.choice().winner >= -1;
}

int main() {
  const smooth::Winner& row = smooth::kWinners[smooth::kWinnerCount - 1];
  std::printf("%s %d %lld %lld %lld %s %s %s %s %g %g %g %g %s %s\n", row.device, row.compute_capability,
              row.width, row.height, row.batch, row.precision, row.settings, row.caller_memory, row.config,
              row.time_us, row.low_us, row.high_us, row.error, row.measured_at, row.method);

  Byte* in = nullptr;
  if (cudaMallocManaged(&in, 1 << 16) != cudaSuccess) return 1;
  Byte* out = in + 1024;
  const enhance::Chain chain{conv::gaussian(1.0), conv::Border::kReplicate, 1, enhance::Curve::gamma(0.5)};
  add::Plan<Byte> adder{8, 8, 2};
  const bool all_ran =
      runs(smooth::Plan<Byte>{8, 8, 10, 2, smooth::Rounding::kMatlab}, in, out) &&
      runs(conv::Plan<Byte>{8, 8, conv::Filter{2, 1, {1, 10}}, conv::Border::kWrap, 2}, in, out) &&
      runs(reduce::Plan<Byte>{8, 8}, in, reinterpret_cast<std::uint64_t*>(out)) &&
      runs(reduce::Plan<Byte, reduce::Op::kMax>{8, 8, 2, reduce::Determinism::kOn}, in, out) &&
      runs(histogram::Plan{8, 8, 2, histogram::Content::kNoise}, in, reinterpret_cast<unsigned*>(out)) &&
      runs(enhance::Plan{8, 8}, in, out) && runs(enhance::Plan{8, 8, chain, 2}, in, out) &&
      adder.run(in, in, out) == cudaSuccess && adder.run_host(in, in, out, 2) == cudaSuccess;
  return all_ran ? 0 : 1;
}
