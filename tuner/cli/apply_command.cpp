// `apply` on picture and array files.
#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "common/phrases.hpp"
#include "tuner/cli/applier.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/images/filtering.hpp"
#include "tuner/images/numbers.hpp"

namespace gtune {
namespace {

/// Absent if the family takes one input.
std::optional<Image> second_input(const Invocation& invocation, const Workload& workload,
                                  const Image& first) {
  const Flags& flags = invocation.flags;
  const std::size_t wanted = invocation.family().signature(workload).inputs.size();
  if (wanted != (flags.second_input ? 2 : 1))
    throw InputError{fmt::format("{} takes {}", workload.family, counted(wanted, "input file"))};
  if (!flags.second_input) return std::nullopt;
  Image second = read_image(*flags.second_input, axes_named(flags.axes));
  require_alike(flags.input.value(), first, *flags.second_input, second);
  return second;
}

Bytes joined(Bytes first, const Bytes& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

Exit run_apply(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  const Family& family = invocation.family();
  if (!flags.sizes.empty() || !flags.precisions.empty())
    throw InputError{"--size and --precision describe raw frames, which are read from standard input as -"};
  check_inputs_stay(flags);
  Image image = read_image(flags.input.value(), axes_named(flags.axes));
  if (std::ranges::count(family.description().precisions, image.precision) == 0)
    throw InputError{
        fmt::format("{} is {}, in which {} does not work", *flags.input, type_name(image), family.name())};
  Workload workload =
      workload_to_apply(invocation, {image.width, image.height}, image.precision, image.planes);
  const std::optional<Image> second = second_input(invocation, workload, image);

  const bool is_image = makes_images(family, workload);
  const std::string output = flags.output.value_or("-");
  if (is_image && !flags.output) throw InputError{"--output is required, as in -o result.png"};
  if (is_image) check_writable(image, output);
  if (!is_image && output != "-") check_numbers_writable(output);

  if (!is_image) widen_for_sums(image);
  workload.precision = image.precision;

  const Adaptation adaptation = family.adapted(workload, traits_of(image));
  Applier applier{invocation, adaptation};
  const Bytes both = second ? joined(image.pixels, second->pixels) : Bytes{};
  const std::span<const std::byte> inputs = second ? both : planes_to_filter(image, adaptation);
  const BufferSpec spec = family.signature(workload).outputs.front();
  Numbers result{spec.type, spec.elements(), image.origin.axes, applier(inputs)};
  refuse_overflow(*flags.input, inputs, image.precision, result);
  if (is_image) {
    take_result(image, adaptation, std::move(result.elements));
    write_image(image, output);
  } else if (output != "-") {
    write_numbers(result, output);
  }

  if (flags.json) {
    fmt::print("{}", apply_json(output, applier, image.planes, output == "-" ? &result : nullptr));
  } else {
    fmt::print("{}", output == "-" ? to_text(result)
                                   : fmt::format("Wrote {}: {}.\n", output, applier.description()));
  }
  return Exit::kDone;
}

}  // namespace gtune
