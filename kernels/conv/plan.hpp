// The Plan of an exported header.
#pragma once

#ifdef GTUNE_WITH_CUFFT
#include <cufft.h>
#endif

#include "kernels/conv/enqueue.hpp"
#include "kernels/runtime/family_plan.hpp"

namespace gtune::conv {

GTUNE_DECLARE_WINNERS(Kind);

#ifdef GTUNE_WITH_CUFFT
/// Lets a Plan use the winners that need cuFFT. The program must then link it.
inline runtime::Cufft cufft() {
  runtime::Cufft calls;
  calls.plan = [](int* plan, int* sides, int type, int batch, std::size_t* work_bytes) -> int {
    if (const cufftResult failure = cufftCreate(plan)) return failure;
    cufftSetAutoAllocation(*plan, 0);
    const cufftResult failure = cufftMakePlanMany(*plan, 2, sides, nullptr, 1, 0, nullptr, 1, 0,
                                                  static_cast<cufftType>(type), batch, work_bytes);
    if (failure != CUFFT_SUCCESS) cufftDestroy(*plan);
    return failure;
  };
  calls.execute = [](int plan, int type, void* data, void* work, int direction, cudaStream_t stream) -> int {
    if (const cufftResult failure = cufftSetStream(plan, stream)) return failure;
    if (const cufftResult failure = cufftSetWorkArea(plan, work)) return failure;
    auto* doubles = static_cast<cufftDoubleComplex*>(data);
    auto* floats = static_cast<cufftComplex*>(data);
    return type == CUFFT_Z2Z ? cufftExecZ2Z(plan, doubles, doubles, direction)
                             : cufftExecC2C(plan, floats, floats, direction);
  };
  calls.destroy = [](int plan) -> int { return cufftDestroy(plan); };
  return calls;
}
#endif

/// Convolves batches of row-major images of unsigned char, __half, float or double.
template <class Pixel>
class Plan : public runtime::TypedPlan<Pixel, Pixel> {
 public:
  /// Without a border, a Gaussian or box filter replicates the edge, and any other filter has zeros there.
  Plan(int width, int height, const Filter& filter, std::optional<Border> chosen_border = std::nullopt,
       std::int64_t batch = 1, const runtime::Cufft& cufft = {})
      : runtime::TypedPlan<Pixel, Pixel>{batch} {
    const Border border = chosen_border.value_or(filter.usual_border.value_or(Border::kZero));
    if (!runtime::is_valid_size(width, height) || !is_valid(filter) || border > Border::kSymmetric) return;
    const Problem problem{runtime::pixel_type<Pixel>(), width, height, filter, border};
    this->prepare(width, height, options_for(problem, cufft.plan != nullptr),
                  job_of(problem, default_tuning(problem)), compiled_in<Pixel>(), cufft);
  }

 private:
  static std::vector<runtime::Option> options_for(const Problem& problem, bool has_cufft) {
    const bool wants_fft = has_cufft && favours_fft(problem);
    const Kind kind = kind_of(problem);
    const auto is_fft = [](const Tuned& row) { return row.tuning.variant == Variant::kFft; };
    // An FFT wins a tie between equally near winners, because it is left out wherever it is not wanted.
    std::vector<Tuned> rows = tuned();
    std::reverse(rows.begin(), std::stable_partition(rows.begin(), rows.end(), is_fft));
    return options_from(std::move(rows), kind, [&](Tuned& row) -> std::optional<runtime::Job> {
      if (row.key.type != problem.type) return {};
      if (row.option.same_settings) return job_of(problem, row.tuning);
      // The tile is given at launch, so an FFT winner can grow with the filter.
      while (is_fft(row) && row.tuning.tile < 2 * std::max(kind.filter_width, kind.filter_height))
        row.tuning.tile *= 2;
      if (is_fft(row) != wants_fft || !is_good_guess(problem, row.tuning)) return {};
      return job_of(problem, row.tuning);
    });
  }
};

}  // namespace gtune::conv
