// Nobody rewrites a library's kernel, so these rules ask only whether its caller could have chosen a faster
// one.
#include <fmt/core.h>

#include <algorithm>

#include "common/symbol_names.hpp"
#include "common/text.hpp"
#include "profiler/analysis/kernel/code_facts.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"

namespace gtune {
namespace {

/// How many times as fast a large product is on tensor cores. The H100's is measured, and the others follow
/// from the ratios of NVIDIA's peak rates. Volta and Turing have no TF32, so their figure is for f16.
double tensor_speedup(const DeviceInfo& gpu) {
  const int capability = gpu.compute_capability;
  if (capability < 80) return 3;
  if (capability == 80) return 5;
  if (capability == 90) return 6.5;
  return capability / 10 == 10 ? 8 : 1.3;
}

/// The smallest Turing chips have none, and are sold under these names.
bool has_tensor_cores(const DeviceInfo& gpu) {
  return gpu.compute_capability >= 70 &&
         !contains_any(gpu.name, {"GTX 16", " MX4", " MX550", " T400", " T500", " T550", " T600", " T1000",
                                  " T1200", " T2000"});
}

}  // namespace

bool is_library_kernel(std::string_view name) {
  if (contains_any(name, {"at::native::", "cudnn"})) return true;
  // A user's kernel may have the other libraries' types among its parameters and template arguments.
  const std::string with_arguments = short_name(name, name.size());
  const std::string own = with_arguments.substr(0, with_arguments.find('<'));
  // clang-format off
  return starts_with_any(own, {"at::cuda::", "at_cuda_detail::", "pytorch_flash::", "fmha_cutlass", "cub::", "thrust::",
                               "cublas", "cutlass", "cusparse", "cusolver", "nvjet_", "ncclDev", "cupy_", "cupyx_"}) ||
         contains_any(own, {"_xmma_", "gemv2T_", "gemv2N_", "gemvx::", "gemmk1_", "gemmSN_", "splitKreduce_kernel",
                            "regular_fft", "vector_fft", "implicit_convolve_", "softmax_warp_"}) ||
         (starts_with_any(own, {"maxwell_", "volta_", "turing_", "ampere_"}) && contains_any(own, {"gemm_"})) ||
         (own.starts_with("triton_") && contains_any(own, {"_fused_"}));
  // clang-format on
}

std::optional<Bottleneck> find_no_tensor_cores(const KernelCase& kernel) {
  const KernelFacts& facts = kernel.facts;
  if (!has_tensor_cores(kernel.gpu)) return std::nullopt;
  // Products of a matrix and a vector, and of complex numbers, gain nothing.
  if (!contains_any(facts.name, {"sgemm", "_f32f32_f32f32_f32_", "_scudnn_"}) ||
      contains_any(facts.name, {"tf32", "tensorop"}) ||
      executed(facts.code, any_of_kind({Operation::kTensor})) > 0)
    return std::nullopt;
  const bool has_tf32 = kernel.gpu.compute_capability >= 80;
  const double memory =
      kernel.utilization.at_least(Resource::kMemory, 0) ? kernel.utilization.at(Resource::kMemory) : 0;
  return Bottleneck{
      .claim =
          "Matrix products in f32 run on the ordinary arithmetic units, and leave the tensor cores idle.",
      .evidence = {{"assumed speedup of a large product", tensor_speedup(kernel.gpu), Unit::kCount,
                    EvidenceSource::kPeaks}},
      .advice =
          has_tf32 ? std::string{"Allow TF32, with cublasSetMathMode(handle, CUBLAS_TF32_TENSOR_OP_MATH). "} +
                         kCostOfTf32
                   : "Give the products their inputs in f16, and keep their sums in f32 (cublasGemmEx). The "
                     "inputs then have about three decimal digits, and overflow at 65504.",
      .remaining =
          std::max(1 / tensor_speedup(kernel.gpu) + kShortestKernelUs / facts.time_us, memory / kFullShare)};
}

std::optional<Bottleneck> find_doubles_in_library(const KernelCase& kernel) {
  // Half the bytes and twice the rate give a little less than twice the speed.
  constexpr double kRemainingInFloat = 0.56;
  const KernelCode& code = kernel.facts.code;
  const double doubles = executed(code, any_of_kind({Operation::kDouble}));
  // Sums and random numbers of floats use some doubles on purpose.
  const bool loads_doubles = doubles > executed(code, any_of_kind({Operation::kFloat})) &&
                             executed(code, any_of_kind({Operation::kFloatToDouble})) == 0;
  if (!loads_doubles && !contains_any(kernel.facts.name, {"dgemm", "_f64f64_", "d884gemm"}))
    return std::nullopt;
  Bottleneck bottleneck{
      .claim = "The kernel computes in double precision, which moves twice the bytes of single precision.",
      .advice = "If seven decimal digits are enough, keep this data in float.",
      .remaining = std::max(kRemainingInFloat, kShortestKernelUs / kernel.facts.time_us)};
  if (const std::optional<Bottleneck> counted =
          kernel.has_counts_for(FindingId::kFp64Bound) ? find_fp64_bound(kernel) : std::nullopt;
      counted && float_to_double_rate(kernel.gpu) > 2) {
    bottleneck.remaining = std::min(bottleneck.remaining, counted->remaining);
    bottleneck.evidence = counted->evidence;
  }
  return bottleneck;
}

}  // namespace gtune
