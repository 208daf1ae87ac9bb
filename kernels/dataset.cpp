#include "kernels/dataset.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace gtune {
namespace {

std::vector<Bytes> answers_of(const Family& family, const Workload& workload,
                              const std::vector<Bytes>& inputs) {
  const Signature signature = family.signature(workload);
  const std::size_t items = inputs.front().size() / signature.inputs.front().bytes();
  std::vector<Bytes> outputs;
  for (const BufferSpec& spec : signature.outputs) outputs.emplace_back(spec.bytes() * items);
  runtime::Buffers buffers;
  for (std::size_t i = 0; i < inputs.size(); ++i) buffers.inputs.at(i) = inputs[i].data();
  for (std::size_t i = 0; i < outputs.size(); ++i) buffers.outputs.at(i) = outputs[i].data();
  family.task(workload).reference(buffers, static_cast<std::int64_t>(items));
  return outputs;
}

std::vector<Bytes> widened(const std::vector<Bytes>& buffers, const std::vector<BufferSpec>& specs) {
  std::vector<Bytes> wide;
  for (std::size_t i = 0; i < buffers.size(); ++i)
    wide.push_back(convert(buffers[i], specs[i].type, ElementType::kF64));
  return wide;
}

bool are_equal(const std::byte* a, const std::byte* b, std::size_t bytes) {
  constexpr std::size_t kSliceBytes = 256U << 10U;
  bool equal = true;
#pragma omp parallel for reduction(&& : equal)
  for (std::size_t at = 0; at < bytes; at += kSliceBytes)
    equal = equal && std::memcmp(a + at, b + at, std::min(kSliceBytes, bytes - at)) == 0;
  return equal;
}

}  // namespace

std::vector<Bytes> inputs_of(const Signature& signature, const Pattern& pattern, std::int64_t items,
                             std::uint64_t seed) {
  constexpr std::uint64_t kMostInputs = 4;
  std::vector<Bytes> inputs;
  for (const BufferSpec& spec : signature.inputs)
    inputs.push_back(pattern.make(spec, items, seed * kMostInputs + inputs.size()));
  return inputs;
}

Dataset with_answers(const Family& family, const Workload& workload, std::vector<Bytes> inputs) {
  Dataset dataset{family.signature(workload), std::move(inputs)};
  double largest = 0;
  for (std::size_t i = 0; i < dataset.inputs.size(); ++i)
    largest = std::max(largest, largest_magnitude(dataset.inputs[i], dataset.signature.inputs[i].type));
  largest *= family.task(workload).gain;
  dataset.full_scale = largest > 0 ? largest : 1;
  dataset.tolerance = family.task(workload).tolerance * dataset.full_scale;
  dataset.expected = answers_of(family, workload, dataset.inputs);
  if (family.task(workload).reference_is_exact) {
    dataset.exact = widened(dataset.expected, dataset.signature.outputs);
  } else if (workload.precision != ElementType::kF64) {
    Workload in_f64 = workload;
    in_f64.precision = ElementType::kF64;
    dataset.exact = answers_of(family, in_f64, widened(dataset.inputs, dataset.signature.inputs));
  }
  return dataset;
}

probes::Comparison compare(std::span<const std::byte> actual, const Dataset& dataset, std::size_t output) {
  const ElementType type = dataset.signature.outputs[output].type;
  const double tolerance = dataset.tolerance;
  const Bytes& expected = dataset.expected[output];
  const std::size_t period = expected.size() / element_bytes(type);
  const std::size_t count = actual.size() / element_bytes(type);
  unsigned long long mismatches = 0;
  unsigned long long last = 0;
  double error = 0;
  for (std::size_t first = 0; first < count; first += period) {
    const std::size_t length = std::min(period, count - first);
    const std::byte* repeat = &actual[first * element_bytes(type)];
    // A repetition that equals the first one need not be compared again.
    if (first > 0 && mismatches == 0 && are_equal(repeat, actual.data(), length * element_bytes(type)))
      continue;
#pragma omp parallel for reduction(+ : mismatches) reduction(max : last, error)
    for (std::size_t i = 0; i < length; ++i) {
      const double value = element_at(repeat, type, i);
      const double from_exact =
          probes::gap_between(value, element_at(dataset.exact_of(output).data(), ElementType::kF64, i));
      if (probes::gap_between(value, element_at(expected.data(), type, i)) > tolerance &&
          (type != ElementType::kU8 || !probes::is_near_a_tie(from_exact, tolerance))) {
        ++mismatches;
        last = first + i;
      }
      error = std::max(error, from_exact);
    }
  }
  return {mismatches, last, std::bit_cast<unsigned long long>(error)};
}

}  // namespace gtune
