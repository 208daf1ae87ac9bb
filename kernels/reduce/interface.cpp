#include "kernels/interface.hpp"

#include "kernels/reduce/family.hpp"

namespace gtune::reduce {
namespace {

constexpr const char* kMatlabHelp =
    R"(reduce_mex(image), or reduce_mex(image, 'sum'), is sum(sum(image, 1), 2) to
within rounding. It is single for a single image, and otherwise double.

reduce_mex(image, 'min') is min(min(image, [], 1), [], 2).
reduce_mex(image, 'max') is max(max(image, [], 1), [], 2).
Both have the image's class and skip NaN, unless a page holds nothing else.

reduce_mex(image, 'sum', 'deterministic') gives the same bits in every run.

IMAGE is uint8, single or double, or a handle from gtune_mex. Each page is an image.)";

/// MATLAB keeps the dimensions that it reduces, sums bytes in double, and skips NaN in min and max.
constexpr const char* kMatlabHooks =
    R"(gateway.reshape = [](Lengths& lengths) { lengths.insert(lengths.begin(), 2, 1); };
gateway.finish = [](mxArray* result, const Arguments& in) {
  if (class_of(result) == mxUINT64_CLASS) return cast_to(mxDOUBLE_CLASS, result);
  const std::string op = in.size() > 1 ? text_in(in[1]) : "";
  if (class_of(result) == mxUINT8_CLASS || (op != "min" && op != "max")) return result;
  return ask_gtune_mex(1, "omitnan", {result, in[0], in[1]})[0];
};)";

constexpr const char* kMatlabCheck = R"m(disp('uint8 is summed exactly, and the sum is double.');
image = rand(rows, columns);
singles = single(image);
bytes = uint8(255 * image);
results = [
  gtune_compare('uint8 sum', @() reduce_mex(bytes), @() sum(bytes(:)), 0)
  gtune_compare('single sum', @() reduce_mex(singles), @() single(sum(double(singles(:)))), 1e-5 * numel(image))
  gtune_compare('double sum', @() reduce_mex(image), @() sum(sum(image)), 1e-12 * numel(image))
  gtune_compare('single min', @() reduce_mex(singles, 'min'), @() min(singles(:)), 0)
  gtune_compare('uint8 max', @() reduce_mex(bytes, 'max'), @() max(bytes(:)), 0)];)m";

}  // namespace

const Interface& interface() {
  static const Interface kInterface{
      .summary = "The sum, minimum or maximum of each image.",
      .buffers = {{"image"},
                  {"out", BufferRole::kOut,
                   "op != GTUNE_SUM ? pixel_of(images) : images.pixel == GTUNE_U8 ? ElementType::kU64 : "
                   "std::max(pixel_of(images), ElementType::kF32)",
                   "{}",
                   "One number for each image. A sum of 8-bit pixels is an unsigned 64-bit integer, and a "
                   "sum of halves is a "
                   "float. Other results have the pixel's type. Any NaN gives NaN."}},
      .arguments = {{.name = "op",
                     .c_type = "gtune_op",
                     .c_constants = {"GTUNE_SUM", "GTUNE_MIN", "GTUNE_MAX"}},
                    {.name = "deterministic", .is_flag = true}},
      .includes = {"kernels/reduce/cpu/reduce_cpu.hpp"},
      .checks = R"(require(pixels_in(images) <= reduce::kMaxLength, "an image has at most 2^36 pixels");)",
      .problem_type = "std::pair<reduce::Problem, bool>",
      .problem = "{pixel_of(images), static_cast<reduce::Op>(op), pixels_in(images)}, deterministic != 0",
      .cpu = R"(return [=](const runtime::Buffers& data, std::int64_t frames) {
  reduce::reduce_on_cpu(problem.first, {threads}, data.inputs[0], data.outputs[0], frames);
};)",
      .gpu = R"(using reduce::Op;
const auto determinism = problem.second ? reduce::Determinism::kOn : reduce::Determinism::kOff;
if (problem.first.op == Op::kSum)
  return shared(reduce::Plan<Pixel, Op::kSum>{images.width, images.height, images.batch, determinism});
if (problem.first.op == Op::kMin)
  return shared(reduce::Plan<Pixel, Op::kMin>{images.width, images.height, images.batch, determinism});
return shared(reduce::Plan<Pixel, Op::kMax>{images.width, images.height, images.batch, determinism});)",
      .c = {.create_help = "If `deterministic` is not 0, a sum has the same bits in every run."},
      .matlab = {.help = kMatlabHelp, .hooks = kMatlabHooks, .check = kMatlabCheck},
      .gives_numbers = true};
  return kInterface;
}

}  // namespace gtune::reduce
