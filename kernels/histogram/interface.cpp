#include "kernels/interface.hpp"

#include "kernels/histogram/family.hpp"

namespace gtune::histogram {
namespace {

constexpr const char* kMatlabHelp =
    R"(counts = histogram_mex(image) is accumarray(double(image(:)) + 1, 1, [256 1]),
as imhist(image) is. The counts are double, with one column for each page.

IMAGE is uint8, or a handle from gtune_mex. Each page is an image.)";

constexpr const char* kMatlabHooks =
    "gateway.finish = [](mxArray* counts, const Arguments&) { return cast_to(mxDOUBLE_CLASS, counts); };";

constexpr const char* kMatlabCheck = R"m(disp('uint8 levels are counted exactly, and the counts are double.');
bytes = uint8(255 * rand(rows, columns) .^ 2);
results = gtune_compare('uint8', @() histogram_mex(bytes), ...
                        @() accumarray(double(bytes(:)) + 1, 1, [256 1]), 0);)m";

}  // namespace

const Interface& interface() {
  static const Interface kInterface{
      .summary = "How often each gray level occurs in an 8-bit image.",
      .buffers = {{"image"},
                  {"counts", BufferRole::kOut, "ElementType::kU32", "{histogram::kBins}",
                   "256 unsigned 32-bit integers for each image."}},
      .includes = {"kernels/histogram/cpu/histogram_cpu.hpp", "kernels/histogram/problem.hpp"},
      .checks =
          R"(require(pixels_in(images) <= histogram::kMaxPixels, "an image has fewer than 2^32 pixels");)",
      .problem_type = "std::nullptr_t",
      .cpu = R"(return [=](const runtime::Buffers& data, std::int64_t frames) {
  histogram::count_on_cpu({.threads = threads}, reinterpret_cast<const std::uint8_t*>(data.inputs[0]),
                          pixels_in(images), frames, reinterpret_cast<std::uint32_t*>(data.outputs[0]));
};)",
      .gpu = "return shared(histogram::Plan{images.width, images.height, images.batch});",
      .matlab = {.help = kMatlabHelp, .hooks = kMatlabHooks, .check = kMatlabCheck},
      .gives_numbers = true};
  return kInterface;
}

}  // namespace gtune::histogram
