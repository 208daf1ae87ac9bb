#include "kernels/interface.hpp"

#include "kernels/add/family.hpp"

namespace gtune::add {
namespace {

constexpr const char* kMatlabHelp = R"(out = add_mex(a, b) is a + b. uint8 saturates at 255.

A and B are uint8, single or double, and of one class and size. If either
is a handle from gtune_mex, so is OUT.)";

constexpr const char* kMatlabCheck = R"m(disp('uint8 saturates at 255, as its + does.');
results = [];
for type = {'uint8', 'single', 'double'}
  a = cast(255 * rand(rows, columns), type{1});
  b = cast(255 * rand(rows, columns), type{1});
  results = [results; gtune_compare(type{1}, @() add_mex(a, b), @() a + b, 0)]; %#ok<AGROW>
end)m";

}  // namespace

const Interface& interface() {
  static const Interface kInterface{
      .summary = "The sum of two images. 8-bit pixels saturate at 255.",
      .buffers = {{"a"}, {"b"}, {"out", BufferRole::kOut}},
      .includes = {"kernels/add/cpu/add_cpu.hpp"},
      .problem_type = "std::nullptr_t",
      .cpu = R"(return [=](const runtime::Buffers& data, std::int64_t frames) {
  add::add_on_cpu(pixel_of(images), {threads}, data.inputs[0], data.inputs[1], data.outputs[0],
                  static_cast<std::size_t>(pixels_in(images) * frames));
};)",
      .gpu = "return shared(add::Plan<Pixel>{images.width, images.height, images.batch});",
      .matlab = {.help = kMatlabHelp, .check = kMatlabCheck}};
  return kInterface;
}

}  // namespace gtune::add
