#include "kernels/interface.hpp"

#include "kernels/enhance/family.hpp"

namespace gtune::enhance {
namespace {

constexpr const char* kCTypes = R"(typedef int gtune_curve;
enum { GTUNE_EQUALIZE, GTUNE_STRETCH, GTUNE_GAMMA, GTUNE_TABLE };

typedef struct gtune_chain {
  const gtune_filter* filter; /* NULL for the mean of five pixels. */
  gtune_border border;
  int rounds;
  gtune_curve curve;
  double gamma;               /* For GTUNE_GAMMA: 255 * (level / 255) ^ gamma. */
  const unsigned char* table; /* For GTUNE_TABLE: what each of the 256 levels becomes. */
} gtune_chain;)";

constexpr const char* kMatlabHelp =
    R"(out = enhance_mex(image, rounds, curve, filter, border); all but IMAGE are
optional. OUT is uint8.

X starts as IMAGE, and goes through ROUNDS rounds, 10 by default:
  with no FILTER, or []   x = smooth_mex(x, 1), which wraps at the edges
  with a FILTER           x = uint8(conv2(single(x), filter, 'same')); a sum
                          within rounding of a tie may go either way
BORDER gives either kind another border: 'zero', 'replicate', 'wrap' or
'symmetric'. imgaussfilt and imboxfilt use 'replicate'.

With d = double(x) for one page, CURVE then gives:
  a gamma g    uint8(255 * (d / 255) .^ g)
  256 levels   uint8(reshape(levels(d + 1), size(d)))
  'stretch'    uint8(255 * (d - min(d(:))) / (max(d(:)) - min(d(:))))
  'equalize'   OpenCV's equalizeHist, which is not histeq. It is the default:
                 c = cumsum(histogram_mex(x)) - nnz(x == min(x(:)));
                 v = single(reshape(c(d + 1), size(d))) * (255 / single(c(end)));
                 out = uint8(v) - uint8(mod(v, 2) == 0.5);
'stretch' and 'equalize' leave a flat page unchanged.

IMAGE is uint8, or a handle from gtune_mex. Each page is an image.)";

constexpr const char* kMatlabCheck =
    R"m(disp('uint8 is summed in full and rounded in each round. Equalising rounds a tie to even.');
bytes = uint8(100 * rand(rows, columns) + 100 * (1:columns) / columns);
results = [
  gtune_compare('equalize', @() enhance_mex(bytes), @() equalize(smoothed(bytes)), 0)
  gtune_compare('gamma 0.5', @() enhance_mex(bytes, 10, 0.5), @() uint8(255 * sqrt(smoothed(bytes) / 255)), 0)];)m";

constexpr const char* kMatlabFormulas = R"m(function x = smoothed(x)
x = double(x);
for turn = 1:10
  x = round(five(x) / 5);
end
end

function out = equalize(x)
rank = cumsum(accumarray(x(:) + 1, 1)) - nnz(x == min(x(:)));
out = uint8(x);
if rank(end) > 0
  levels = single(rank(x + 1)) * (255 / single(rank(end)));
  out(:) = uint8(levels) - uint8(mod(levels, 2) == 0.5);
end
end

function total = five(x)
total = x + circshift(x, 1, 1) + circshift(x, -1, 1) + circshift(x, 1, 2) + circshift(x, -1, 2);
end)m";

}  // namespace

const Interface& interface() {
  static const Interface kInterface{
      .summary = "Rounds of a filter, and then a tone curve, on 8-bit images.",
      .arguments = {{"rounds"},
                    {.name = "curve",
                     .reader = "enhance::CurveArgument{value}",
                     .python_type = "Any",
                     .tool_converter = "enhance::value_of(enhance::problem_of(workload).chain.curve)"},
                    {.name = "filter",
                     .reader = "conv::FilterArgument{value}",
                     .python_type = "Any",
                     .tool_converter = "conv::value_of(enhance::problem_of(workload).chain.filter)"},
                    // Each kind of round has the default border of its own family.
                    {.name = "border",
                     .reader = "conv::border_in(value, filter ? GTUNE_BORDER_ZERO : GTUNE_BORDER_WRAP)",
                     .python_type = "str"}},
      .includes = {"kernels/enhance/c_arguments.hpp", "kernels/enhance/cpu/enhance_cpu.hpp"},
      .checks =
          R"(require(pixels_in(images) <= histogram::kMaxPixels, "an image has fewer than 2^32 pixels");)",
      .problem_type = "enhance::Problem",
      .problem = "images.width, images.height, enhance::checked_chain(chain)",
      .cpu = "return running<enhance::CpuEnhancer>(problem, smooth::CpuConfig{.threads = threads});",
      .gpu = "return shared(enhance::Plan{images.width, images.height, problem.chain, images.batch});",
      .c =
          {.types = kCTypes,
           .create_help =
               "With NULL for the chain: ten rounds of the five-pixel mean, wrapping, and then equalization.",
           .struct_type = "gtune_chain",
           .struct_name = "chain",
           .struct_from_arguments = "filter, border, rounds, curve.kind, curve.gamma, curve.table.data()"},
      .matlab = {.help = kMatlabHelp, .check = kMatlabCheck, .check_functions = kMatlabFormulas},
      .python_help =
          "`curve` is 'equalize' (the default), 'stretch', a gamma, or 256 levels. `filter` is a 2-D array "
          "of taps, "
          "with a zero border by default. Without a filter, a round is the mean of five pixels, which wraps.",
      .tool_includes = {"kernels/enhance/adaptation.hpp", "kernels/enhance/c_arguments.hpp",
                        "kernels/enhance/settings.hpp"},
      .tool_sources = {"kernels/enhance/cpu/curve_table.cpp"},
      .tool_settings = "enhance::chain_settings()",
      .tool_adapted = "enhance::adapted"};
  return kInterface;
}

}  // namespace gtune::enhance
