#include "kernels/interface.hpp"

#include "kernels/smooth/family.hpp"

namespace gtune::smooth {
namespace {

constexpr const char* kMatlabHelp =
    R"(out = smooth_mex(image, rounds) starts with out = image, and does this ROUNDS
times. ROUNDS is 10 by default, and the edges wrap around.

  d = double(out);
  out = cast((d + circshift(d, 1, 1) + circshift(d, -1, 1) + ...
              circshift(d, 1, 2) + circshift(d, -1, 2)) / 5, class(image));

uint8 agrees with that exactly, and single and double to within rounding.

uint8 is rounded after every round, so a pixel that is within 0.4 of the mean
never moves, and smoothing stops early. Two halves of 0 and 8, each 32 columns
wide, still span 0 to 8 after 2000 rounds, where doubles have all reached 4.
On noise, pixels are up to 1.3 levels off after 10 rounds, and 14 after 100. For
many rounds, use uint8(smooth_mex(single(image), rounds)).

smooth_mex(image, rounds, 'matlab') has d = out in place of d = double(out).
A uint8 sum then stops at 255, so no pixel of the result is above 51.

IMAGE is uint8, single or double, or a handle from gtune_mex. Each page is an image.)";

constexpr const char* kMatlabCheck =
    R"m(disp('uint8 is summed in full and rounded to nearest. With ''matlab'' the sum stops at 255, as uint8 + does.');
image = rand(rows, columns);
singles = single(image);
bytes = uint8(255 * image);
dim = bytes / 4;
results = [
  gtune_compare('uint8, rounded', @() smooth_mex(bytes, 10), @() plain(bytes, @double), 0)
  gtune_compare('uint8, matlab', @() smooth_mex(dim, 10, 'matlab'), @() plain(dim, @uint8), 0)
  gtune_compare('single', @() smooth_mex(singles, 10), @() plain(singles, @single), 14 * eps('single'))
  gtune_compare('double', @() smooth_mex(image, 10), @() plain(image, @double), 14 * eps)];)m";

constexpr const char* kMatlabFormulas = R"m(function x = plain(x, summed_as)
for turn = 1:10
  x = cast(five(summed_as(x)) / 5, class(x));
end
end

function total = five(x)
total = x + circshift(x, 1, 1) + circshift(x, -1, 1) + circshift(x, 1, 2) + circshift(x, -1, 2);
end)m";

}  // namespace

const Interface& interface() {
  static const Interface kInterface{
      .summary = "Rounds of the mean of each pixel and its four neighbours, wrapping at the edges.",
      .arguments = {{"rounds"},
                    {.name = "arithmetic",
                     .c_type = "gtune_rounding",
                     .c_name = "rounding",
                     .c_constants = {"GTUNE_ROUND_NEAREST", "GTUNE_ROUND_MATLAB"},
                     .c_help = "For GTUNE_U8: (sum + 2) / 5, or with the sum saturated at 255 first, as "
                               "MATLAB's uint8 does."}},
      .includes = {"kernels/smooth/cpu/smooth_cpu.hpp"},
      .problem_type = "smooth::Problem",
      .problem =
          "smooth::arithmetic_of(pixel_of(images), rounding == GTUNE_ROUND_MATLAB), images.width, "
          "images.height, rounds",
      .cpu = "return running<smooth::CpuSmoother>(problem, smooth::CpuConfig{.threads = threads});",
      .gpu = R"(const bool as_matlab = problem.arithmetic == smooth::Arithmetic::kMatlabU8;
return shared(smooth::Plan<Pixel>{images.width, images.height, problem.rounds, images.batch,
                                  as_matlab ? smooth::Rounding::kMatlab : smooth::Rounding::kNearest});)",
      .matlab = {.help = kMatlabHelp, .check = kMatlabCheck, .check_functions = kMatlabFormulas}};
  return kInterface;
}

}  // namespace gtune::smooth
