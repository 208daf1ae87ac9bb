#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "common/text.hpp"
#include "profiler/analysis/kernel/kernel_case.hpp"
#include "profiler/analysis/program/program_rules.hpp"

namespace gtune {
namespace {

/// Null where the general advice holds.
struct FrameworkAdvice {
  FindingId id;
  const char* pytorch = nullptr;
  const char* cupy = nullptr;
  const char* jax = nullptr;
};

constexpr std::array kAdvice{
    FrameworkAdvice{
        FindingId::kUnfusedKernels,
        "Wrap the function or model that holds these operations in torch.compile. The fused kernels may "
        "round differently in the last bit.",
        "Put these operations in one function of arrays with @cupy.fuse(), or in one cupy.ElementwiseKernel, "
        "which may be one that you have already. The fused kernel may round differently in the last bit.",
        "Wrap the function that holds this line in jax.jit. The fused kernels may round differently in the "
        "last bit."},
    FrameworkAdvice{
        FindingId::kLaunchBound,
        "Replay the step as a CUDA graph, with torch.compile(mode=\"reduce-overhead\") or torch.cuda.graph. "
        "Its shapes must stay the same, and it must not read values back. Or give each operation a larger "
        "batch.",
        "Merge these operations with @cupy.fuse(), or capture them once with Stream.begin_capture() and "
        "launch that graph. A graph keeps the arrays that it was captured with.",
        "Wrap the whole step in jax.jit, and turn its Python loops into jax.lax.scan or jax.lax.fori_loop."},
    FrameworkAdvice{FindingId::kSyncBound,
                    "Keep these values on the GPU: .item(), .cpu(), print, `if tensor:` and indexing by a "
                    "mask all wait for it. Add up what you report in a tensor and read it every many steps, "
                    "and decide with torch.where.",
                    "Keep these values on the GPU: float(), .get(), print, `if array:` and indexing by a "
                    "mask all wait for it. Add up what you report in an array and read it every many steps, "
                    "and decide with cupy.where.",
                    "Keep these values on the GPU: float(), np.asarray(), print, `if array:` and "
                    "block_until_ready() all wait for it. Add up what you report inside the jitted step and "
                    "read it every many steps, and decide with jnp.where or jax.lax.cond."},
    FrameworkAdvice{
        FindingId::kPageableCopies,
        "Pin the host's tensors once, with pin_memory=True in the DataLoader or .pin_memory(), and reuse "
        "them. With non_blocking=True the copy returns early, so do not touch its source until it is done.",
        "Make the host's arrays once with cupyx.empty_pinned, and copy with array.set(host) and "
        "array.get(out=host).",
        "Keep these arrays on the GPU between steps, and call jax.device_put for the next input while the "
        "present step runs."},
    FrameworkAdvice{FindingId::kSmallCopies,
                    "Join the pieces on the host with torch.stack or torch.cat, and move them in one copy. "
                    "Join only pieces that do not depend on the GPU's work between them.",
                    "Join the pieces on the host with numpy.stack or numpy.concatenate, and move them in one "
                    "copy. Join only pieces that do not depend on the GPU's work between them.",
                    "Join the pieces on the host with numpy.stack, and move them in one jax.device_put. Join "
                    "only pieces that do not depend on the GPU's work between them."},
    FrameworkAdvice{FindingId::kNoOverlap,
                    "Copy the next batch inside `with torch.cuda.stream(other):`, with non_blocking=True, "
                    "while this batch runs. Call wait_stream and record_stream before you use it.",
                    "Divide independent work into chunks, and copy and compute each inside `with stream:`, "
                    "taking turns among three cupy.cuda.Stream objects.",
                    "Call jax.device_put for the next input before you wait for the present result."},
    FrameworkAdvice{FindingId::kConversionKernels,
                    "Call .to(dtype) or .contiguous() once, outside the loop, on tensors that do not change. "
                    "For the others, keep one type and layout, or let torch.compile fuse the conversion. "
                    "Another type rounds differently.",
                    "Call astype or ascontiguousarray once, outside the loop, on arrays that do not change, "
                    "and keep the others in one type and layout. Another type rounds differently.",
                    "Convert arrays that do not change once, outside the loop. For the others, let jax.jit "
                    "fuse the conversion with its neighbours. Another type rounds differently."},
    FrameworkAdvice{FindingId::kAllocationOverhead,
                    "Let PyTorch's caching allocator keep its memory: do not call torch.cuda.empty_cache() "
                    "in the loop, and pin host memory once.",
                    "Let CuPy's memory pool keep its memory: do not call free_all_blocks() or "
                    "set_allocator(None), and make streams and pinned arrays once."},
    FrameworkAdvice{FindingId::kFp64Bound,
                    "If seven decimal digits are enough, convert this data with .float(). NumPy's arrays are "
                    "float64 unless you ask otherwise, and torch.from_numpy keeps that.",
                    "If seven decimal digits are enough, make these arrays with dtype=cupy.float32. The "
                    "default is float64.",
                    "If seven decimal digits are enough, make these arrays with dtype=jnp.float32, or leave "
                    "jax_enable_x64 off."},
    FrameworkAdvice{FindingId::kAtomicContention,
                    "Many elements go to the same few indices here. Use torch.bincount, or sort the indices "
                    "and use torch.segment_reduce. A float sum then rounds differently.",
                    "Many elements go to the same few indices here. Use cupy.bincount, or add into many "
                    "copies of the result and sum those. A float sum then rounds differently.",
                    "Many elements go to the same few indices here. Add into many copies of the result and "
                    "sum those. A float sum then rounds differently."},
    FrameworkAdvice{FindingId::kSerializedStreams, nullptr,
                    "Run this work inside `with stream:` for the stream whose data it belongs to. Where "
                    "another stream needs its result, use wait_event."}};

std::string advice_on_tensor_cores(Framework framework, const DeviceInfo& gpu) {
  if (gpu.compute_capability < 80) {
    return framework == Framework::kPyTorch
               ? "Run the model under torch.autocast(\"cuda\"), and train with a GradScaler. The products' "
                 "inputs then have about three decimal digits."
               : "Convert the products' inputs to float16. They then have about three decimal digits, and "
                 "overflow at 65504.";
  }
  if (framework == Framework::kPyTorch) {
    return fmt::format(
        "Call torch.set_float32_matmul_precision(\"high\"), and leave torch.backends.cudnn.allow_tf32 on. {} "
        "torch.autocast(\"cuda\", torch.bfloat16) is faster still, with two digits.",
        kCostOfTf32);
  }
  return fmt::format("{} {}",
                     framework == Framework::kCupy
                         ? "Set the environment variable CUPY_TF32=1."
                         : "Leave the products' precision at its default, not \"highest\".",
                     kCostOfTf32);
}

std::string advice_in_framework(const Trace& trace, const Finding& finding) {
  const Place& place = finding.place;
  const Framework framework = place.framework;
  if (finding.id == FindingId::kNoTensorCores)
    return advice_on_tensor_cores(framework, trace.gpus.at(0).device);
  if (finding.id == FindingId::kHostBound && place.framework_operator == kDataLoader) {
    return "Give the DataLoader num_workers=8, or as many as there are cores, with persistent_workers=True "
           "and pin_memory=True. Each worker has its own random numbers. If it has those workers already, "
           "move its transforms to the GPU.";
  }
  if (finding.id == FindingId::kConversionKernels && framework == Framework::kPyTorch &&
      changes_image_layout(place.kernel)) {
    return "Convert the model and its input with .to(memory_format=torch.channels_last). The results may "
           "round differently, and "
           ".view() may have to become .reshape().";
  }
  if (finding.id == FindingId::kLaunchBound && contains_any(place.framework_operator, {"/while/"}))
    return "This loop is compiled already, but each round still launches its kernels. Give it unroll=8 or "
           "more, or a larger batch with jax.vmap.";
  if (finding.id == FindingId::kUnfusedKernels && contains_any(place.framework_operator, {"softmax"}) &&
      is_softmax_kernel(place.kernel))
    return finding.advice;
  if (finding.id == FindingId::kRoundTrips) {
    return finding.advice +
           (framework == Framework::kCupy
                ? " To do so, use CuPy's own functions in place of the asnumpy or .get() and the asarray."
            : framework == Framework::kPyTorch
                ? " To do so, use PyTorch's own functions in place of the .cpu() and the .to(device)."
                : " To do so, use jax.numpy in place of NumPy.");
  }
  const auto* advice = std::ranges::find(kAdvice, finding.id, &FrameworkAdvice::id);
  // The user's own kernel is changed in its own language.
  const bool is_about_own_kernel = finding.id >= FindingId::kMemoryBound && !place.is_in_library;
  if (advice == kAdvice.end() || is_about_own_kernel) return finding.advice;
  const char* text = framework == Framework::kPyTorch ? advice->pytorch
                     : framework == Framework::kCupy  ? advice->cupy
                                                      : advice->jax;
  return text != nullptr ? text : finding.advice;
}

bool can_be_tuned(FindingId id) {
  using enum FindingId;
  return std::ranges::count(
             std::array{kTailWave, kLowOccupancy, kRegisterSpill, kLatencyBound, kMemoryBound, kComputeBound},
             id) > 0;
}

}  // namespace

void adapt_advice(const Trace& trace, std::string_view program, Finding& finding) {
  if (finding.place.framework != Framework::kNone) {
    finding.advice = advice_in_framework(trace, finding);
  } else if (can_be_tuned(finding.id) && !program.empty()) {
    finding.advice += fmt::format(
        " `gtune tune -- {}` tries block shapes, coarsening, unrolling and register caps for you.", program);
  }
}

}  // namespace gtune
