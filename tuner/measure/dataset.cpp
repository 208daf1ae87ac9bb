#include "tuner/measure/dataset.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "db/records/hash.hpp"

namespace gtune {
namespace {

constexpr std::size_t kThreadBytes = 256U << 10U;

/// Odd, so that no chunk or stream that handles the wrong items lines up with the repeats.
std::int64_t distinct_items(const Signature& signature, std::int64_t batch) {
  constexpr std::int64_t kElements = 4 << 20;
  return std::min(batch, std::max<std::int64_t>(3, kElements / signature.inputs.front().elements) | 1);
}

std::vector<Bytes> answers_of(const Family& family, const Workload& workload,
                              const std::vector<Bytes>& inputs, std::int64_t items) {
  std::vector<Bytes> outputs;
  for (const BufferSpec& spec : family.signature(workload).outputs)
    outputs.emplace_back(spec.bytes() * items);
  runtime::Buffers buffers;
  for (std::size_t i = 0; i < inputs.size(); ++i) buffers.inputs.at(i) = inputs[i].data();
  for (std::size_t i = 0; i < outputs.size(); ++i) buffers.outputs.at(i) = outputs[i].data();
  family.reference(workload, buffers, items);
  return outputs;
}

void add_answers(const Family& family, const Workload& workload, std::int64_t items, Dataset& dataset) {
  double largest = 0;
  for (std::size_t i = 0; i < dataset.inputs.size(); ++i) {
    largest = std::max(largest, largest_magnitude(dataset.inputs[i], dataset.signature.inputs[i].type));
  }
  dataset.full_scale = largest > 0 ? largest : 1;
  dataset.tolerance = family.tolerance(workload) * dataset.full_scale;
  dataset.expected = answers_of(family, workload, dataset.inputs, items);
  if (workload.precision == Precision::kF64) return;

  Workload in_f64 = workload;
  in_f64.precision = Precision::kF64;
  std::vector<Bytes> widened;
  for (std::size_t i = 0; i < dataset.inputs.size(); ++i) {
    widened.push_back(convert(dataset.inputs[i], dataset.signature.inputs[i].type, Precision::kF64));
  }
  dataset.exact = answers_of(family, in_f64, widened, items);
}

Dataset make_dataset(const Family& family, const Setup& setup, std::int64_t items,
                     std::span<const std::byte> first_input, Answers answers) {
  Dataset dataset{family.signature(setup.workload)};
  for (const BufferSpec& spec : dataset.signature.inputs) {
    if (dataset.inputs.empty() && !first_input.empty()) {
      dataset.inputs.emplace_back(first_input.begin(), first_input.end());
    } else {
      const std::uint64_t seed = setup.seed * runtime::kMaxBuffers + dataset.inputs.size();
      dataset.inputs.push_back(
          random_elements(spec.type, static_cast<std::size_t>(spec.elements * items), seed));
    }
  }
  if (answers == Answers::kWith) add_answers(family, setup.workload, items, dataset);
  return dataset;
}

}  // namespace

bool Datasets::update(const Family& family, const Setup& setup, std::span<const std::byte> input,
                      Answers answers) {
  const Signature signature = family.signature(setup.workload);
  const std::size_t item_bytes = signature.inputs.front().bytes();
  input = input.first(std::min(input.size(), item_bytes * setup.workload.batch));
  Workload distinct = setup.workload;
  distinct.batch = distinct_items(signature, setup.workload.batch);
  const std::string wanted =
      fmt::format("{} {} {}", to_text(distinct), setup.seed,
                  hash_text({reinterpret_cast<const char*>(input.data()), input.size()}));
  if (wanted == made_for_) return false;

  made_for_.clear();
  datasets_.clear();
  datasets_.push_back(make_dataset(family, setup, distinct.batch, {}, answers));
  if (!input.empty()) {
    datasets_.push_back(
        make_dataset(family, setup, static_cast<std::int64_t>(input.size() / item_bytes), input, answers));
  }
  made_for_ = wanted;
  return true;
}

void fill_repeating(std::span<std::byte> to, std::span<const std::byte> pattern) {
#pragma omp parallel for
  for (std::size_t slice = 0; slice < to.size(); slice += kThreadBytes) {
    const std::size_t end = std::min(slice + kThreadBytes, to.size());
    for (std::size_t at = slice; at < end;) {
      const std::size_t count = std::min(end - at, pattern.size() - at % pattern.size());
      std::memcpy(&to[at], &pattern[at % pattern.size()], count);
      at += count;
    }
  }
}

void poison(std::span<std::byte> memory) {
#pragma omp parallel for if (memory.size() > 4 * kThreadBytes)
  for (std::size_t at = 0; at < memory.size(); at += kThreadBytes) {
    std::memset(&memory[at], static_cast<int>(kPoison), std::min(kThreadBytes, memory.size() - at));
  }
}

bool is_poison(std::span<const std::byte> memory) {
  return std::ranges::all_of(memory, [](std::byte byte) { return byte == kPoison; });
}

void mark_wrong(std::string reason, Measurement& measurement) {
  if (measurement.status != Status::kOk) return;
  measurement.status = Status::kWrongResult;
  measurement.reason = std::move(reason);
}

void judge(const Dataset& dataset, const BufferSpec& buffer, std::int64_t items,
           const probes::Comparison& comparison, Measurement& measurement) {
  const double error =
      std::min(std::bit_cast<double>(comparison.error_bits) / dataset.full_scale, kOverflowError);
  measurement.error = std::max(measurement.error.value_or(0), error);
  if (comparison.mismatches == 0) return;
  const auto last = static_cast<std::int64_t>(comparison.last_mismatch);
  mark_wrong(
      fmt::format(
          "{} of {} elements of '{}' are more than {:.2g} from the reference, the last at {} in item {}",
          comparison.mismatches, buffer.elements * items, buffer.name, dataset.tolerance,
          last % buffer.elements, last / buffer.elements),
      measurement);
}

}  // namespace gtune
