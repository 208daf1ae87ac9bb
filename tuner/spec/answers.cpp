#include "tuner/spec/answers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tuner/spec/buffer_data.hpp"
#include "tuner/spec/scope.hpp"
#include "tuner/spec/spec_file.hpp"
#include "tuner/spec/spec_job.hpp"

namespace gtune::spec {
namespace {

/// Room for sums of some thousand terms in any order.
double usual_tolerance(ElementType type) {
  if (type.is_whole()) return 0;
  if (type == ElementType::kF64) return 1e-12;
  return type == ElementType::kF32 ? 2e-5 : type == ElementType::kF16 ? 1e-2 : 4e-2;
}

/// A marker, such as FLT_MAX for "unreached" or -1e9 for "masked", would let all other values be anything. A
/// sum may dwarf them too, but it is hardly ever so large or so round.
double largest_but_for_a_marker(const Bytes& data, ElementType type) {
  constexpr double kDwarfing = 1e6;
  const double largest = largest_magnitude(data, type);
  const auto round = static_cast<float>(std::pow(10.0, std::round(std::log10(std::min(largest, 1e30)))));
  if (largest < kDwarfing || (largest < 1e30 && static_cast<float>(largest) != round)) return largest;
  double next = 0;
#pragma omp parallel for reduction(max : next)
  for (std::size_t i = 0; i < data.size() / element_bytes(type); ++i) {
    const double magnitude = std::abs(element_at(data.data(), type, i));
    if (magnitude < largest) next = std::max(next, magnitude);
  }
  return next > 0 && largest > kDwarfing * next ? next : largest;
}

Margin margin_of(const Buffer& buffer, ElementType type, const Bytes& answer) {
  const double largest = largest_but_for_a_marker(answer, type);
  const double full_scale = largest > 0 ? largest : 1;
  return {full_scale,
          buffer.absolute_tolerance.value_or(buffer.tolerance.value_or(usual_tolerance(type)) * full_scale)};
}

bool has_a_number(const Bytes& data, ElementType type) {
  for (std::size_t i = 0; i < data.size() / element_bytes(type); ++i) {
    if (std::isfinite(element_at(data.data(), type, i))) return true;
  }
  return false;
}

/// Every trial would be held to whatever the reference does, so this catches what it plainly does wrong.
void require_telling(const Buffer& buffer, const Dataset& dataset, std::size_t output,
                     const Bytes& second_run, const std::string& reference) {
  const BufferSpec& described = dataset.signature.outputs[output];
  const probes::Comparison between = compare(second_run, dataset, output);
  if (between.mismatches > 0) {
    refuse(
        buffer.origin,
        fmt::format("two runs of {} differ in {} of {} elements of '{}', the last at {}. {}. It may also "
                    "have a race, keep state in a __device__ variable, read scratch that it has not written "
                    "(see 'zeroed' and 'copy_of'), or need a wider 'tolerance'",
                    reference, between.mismatches, second_run.size() / element_bytes(described.type),
                    buffer.name, between.last_mismatch % described.elements,
                    buffer.role == BufferRole::kOut ? "If it skips some on purpose or adds into them, make "
                                                      "the role 'inout'; else check the grid and the size"
                                                    : "It may read past a buffer's end"));
  }
  if (!has_a_number(dataset.expected[output], described.type))
    refuse(buffer.origin, fmt::format("{} gives only NaN or infinity in '{}'; check the inputs' 'range'",
                                      reference, buffer.name));
}

}  // namespace

Dataset inputs_for(const Spec& spec, const Workload& workload, std::uint64_t seed) {
  const Frame frame = frame_of(spec, workload);
  Dataset dataset{.signature = signature_of(spec, frame), .name = "the test data"};
  for (const Buffer& buffer : spec.buffers) {
    if (buffer.is_input())
      dataset.inputs.push_back(contents_of(buffer, buffer.fill, frame, workload.batch, seed));
  }
  return dataset;
}

void add_answers(const Spec& spec, const Workload& workload, Dataset& dataset, const RunReference& run) {
  const std::string reference = spec.reference ? "the reference kernel" : "the default configuration";
  std::vector<Bytes> second_run;
  dataset.expected.resize(dataset.signature.outputs.size());
  if (spec.computes_answer()) {
    dataset.expected = run(dataset, workload.batch, std::byte{0});
    second_run = run(dataset, workload.batch, std::byte{0xff});
  }
  for (const Buffer& buffer : spec.buffers) {
    if (!buffer.is_output()) continue;
    const std::size_t output = dataset.exact.size();
    const ElementType type = dataset.signature.outputs[output].type;
    Bytes& expected = dataset.expected[output];
    if (buffer.answer) expected = contents_of(buffer, *buffer.answer, frame_of(spec, workload), 1, 0);
    dataset.exact.push_back(convert(expected, type, Precision::kF64));
    dataset.margins[buffer.name] = margin_of(buffer, type, expected);
    if (!buffer.answer) require_telling(buffer, dataset, output, second_run[output], reference);
  }
  const auto is_unchanged = [&](const runtime::InPlace& pair) {
    return dataset.inputs[pair.input] == dataset.expected[pair.output];
  };
  if (std::ranges::count_if(dataset.signature.in_place, is_unchanged) == std::ssize(dataset.expected))
    refuse(spec.file.string(),
           "the right answer is the same as the input, so a kernel that does nothing would win");
}

std::map<std::string, Bytes> constants_for(const Spec& spec, const Workload& workload, std::uint64_t seed) {
  std::map<std::string, Bytes> constants;
  for (const Buffer& buffer : spec.buffers) {
    if (buffer.role == BufferRole::kConstant)
      constants[buffer.name] = contents_of(buffer, buffer.fill, frame_of(spec, workload), 1, seed);
  }
  return constants;
}

}  // namespace gtune::spec
