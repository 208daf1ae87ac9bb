#include "kernels/interface.hpp"

#include "kernels/conv/family.hpp"

namespace gtune::conv {
namespace {

constexpr const char* kMatlabHelp =
    R"(out = conv_mex(image, filter) is conv2(image, filter, 'same'), to within
rounding. OUT is single if IMAGE or FILTER is single, and otherwise double.
For a uint8 picture, take uint8(out); a single FILTER halves the memory that
OUT needs. A NaN or Inf pixel spoils every result whose filter covers it, also
under a zero tap, which Octave's conv2 may skip.

conv_mex(image, filter, border) takes what lies outside the image from
BORDER: 'zero' (the default), 'replicate', 'wrap' (or 'circular') or
'symmetric', as padarray does. imgaussfilt and imboxfilt use 'replicate'.

IMAGE is a real numeric array, or a handle from gtune_mex. Each page is an image.)";

/// As in conv2, the result is single if either argument is, and otherwise double.
constexpr const char* kMatlabHooks = R"(gateway.prepare = [](Arguments& in) {
  const bool has_single = mxGetClassID(in[1]) == mxSINGLE_CLASS || class_of(in[0]) == mxSINGLE_CLASS;
  in[0] = cast_to(has_single ? mxSINGLE_CLASS : mxDOUBLE_CLASS, in[0]);
};)";

constexpr const char* kMatlabCheck = R"m(disp('uint8 gives double, as conv2 does.');
image = rand(rows, columns);
singles = single(image);
bytes = uint8(255 * image);
taps = rand(5, 4) / 12;
results = [
  gtune_compare('uint8', @() conv_mex(bytes, taps), @() conv2(bytes, taps, 'same'), 255 * 84 * eps)
  gtune_compare('single', @() conv_mex(singles, taps), @() conv2(singles, taps, 'same'), 42 * eps('single'))
  gtune_compare('double', @() conv_mex(image, taps), @() conv2(image, taps, 'same'), 84 * eps)];)m";

}  // namespace

const Interface& interface() {
  static const Interface kInterface{
      .summary = "2-D convolution, as MATLAB's conv2(image, filter, 'same') defines it.",
      .arguments = {{.name = "filter",
                     .c_type = "const gtune_filter*",
                     .is_required = true,
                     .reader = "conv::FilterArgument{value}",
                     .python_type = "Any",
                     .tool_converter = "conv::value_of(conv::filter_of(workload))"},
                    {.name = "border",
                     .c_type = "gtune_border",
                     .reader = "conv::border_in(value, GTUNE_BORDER_ZERO)",
                     .python_type = "str"}},
      .includes = {"kernels/conv/c_arguments.hpp", "kernels/conv/cpu/conv_cpu.hpp"},
      .problem_type = "conv::Problem",
      .problem =
          "pixel_of(images), images.width, images.height, conv::checked_filter(filter), "
          "conv::checked_border(border)",
      .cpu = "return running<conv::CpuConvolver>(problem, conv::CpuConfig{.threads = threads});",
      .gpu = R"(runtime::Cufft cufft;
#ifdef GTUNE_WITH_CUFFT
cufft = conv::cufft();
#endif
return shared(conv::Plan<Pixel>{images.width, images.height, problem.filter, problem.border, images.batch, cufft});)",
      .c = {.create_help = "A filter has at most 4095 taps in each dimension, and 65536 in all."},
      .matlab = {.help = kMatlabHelp, .hooks = kMatlabHooks, .check = kMatlabCheck},
      .python_help =
          "`filter` is a 2-D array of taps, and `border` is zero by default. The result has the image's "
          "type.",
      .tool_includes = {"kernels/conv/adaptation.hpp", "kernels/conv/c_arguments.hpp",
                        "kernels/conv/filter_setting.hpp"},
      .tool_settings = R"({conv::filter_setting("7x7"), conv::border_setting(conv::Border::kZero)})",
      .tool_adapted = "conv::adapted"};
  return kInterface;
}

}  // namespace gtune::conv
