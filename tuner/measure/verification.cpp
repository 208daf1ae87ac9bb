#include "tuner/measure/verification.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/hash.hpp"
#include "common/text.hpp"

namespace gtune {
namespace {

constexpr std::size_t kThreadBytes = 256U << 10U;

Dataset make_dataset(const Family& family, const Workload& workload, std::vector<Bytes> inputs,
                     Answers answers) {
  if (answers == Answers::kWith) return with_answers(family, workload, std::move(inputs));
  return {family.signature(workload), std::move(inputs)};
}

}  // namespace

std::int64_t distinct_items(const Signature& signature, std::int64_t batch) {
  constexpr std::int64_t kElements = 4 << 20;
  const BufferSpec& first = (signature.inputs.empty() ? signature.outputs : signature.inputs).front();
  return std::min(batch, std::max<std::int64_t>(3, kElements / first.elements()) | 1);
}

bool Datasets::update(const Family& family, const Setup& setup, std::span<const std::byte> input,
                      Answers answers) {
  const Signature signature = family.signature(setup.workload);
  const std::size_t item_bytes = signature.inputs.front().bytes();
  input = input.first(std::min(input.size(), item_bytes * setup.workload.batch));
  Workload distinct = setup.workload;
  distinct.batch = distinct_items(signature, setup.workload.batch);
  const std::string wanted =
      fmt::format("{} {} {}", to_text(distinct), setup.seed, hash_text(as_text(input)));
  if (wanted == made_for_) return false;

  made_for_.clear();
  datasets_.clear();
  const std::vector<Pattern> patterns = family.task(setup.workload).patterns;
  for (const Pattern& pattern : patterns) {
    const bool kernel_only = &pattern != &patterns.back();
    if (kernel_only && answers == Answers::kWithout) continue;
    Dataset& dataset = datasets_.emplace_back(make_dataset(
        family, setup.workload, inputs_of(signature, pattern, distinct.batch, setup.seed), answers));
    dataset.name = pattern.name;
    dataset.kernel_only = kernel_only;
    if (pattern.exact) dataset.tolerance = 0;
  }
  if (!input.empty()) {
    std::vector<Bytes> inputs = inputs_of(signature, random_pattern(),
                                          static_cast<std::int64_t>(input.size() / item_bytes), setup.seed);
    inputs.front().assign(input.begin(), input.end());
    datasets_.emplace_back(make_dataset(family, setup.workload, std::move(inputs), answers)).name =
        "your input";
  }
  made_for_ = wanted;
  return true;
}

void Datasets::update(const TestPlan& plan, std::uint64_t seed) {
  made_for_.clear();
  datasets_.clear();
  datasets_.push_back(inputs_for(plan, distinct_items(signature_of(plan), plan.workload.batch), seed));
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

void mark_wrong(std::string reason, Measurement& measurement, FailureCause cause) {
  if (measurement.status != Status::kOk) return;
  measurement.status = Status::kWrongResult;
  measurement.reason = std::move(reason);
  measurement.cause = cause;
}

void judge(const Dataset& dataset, const BufferSpec& buffer, std::int64_t items,
           const probes::Comparison& comparison, Measurement& measurement) {
  const auto difference = std::bit_cast<double>(comparison.error_bits);
  note_error(difference / dataset.full_scale, measurement);
  if (comparison.mismatches == 0) return;
  const auto last = static_cast<std::int64_t>(comparison.last_mismatch);
  mark_wrong(
      fmt::format("{} of {} elements of '{}' are more than {:.2g} from the reference, by up to {:.2g}, "
                  "the last at {} in item {} of {}",
                  comparison.mismatches, buffer.elements() * items, buffer.name, dataset.tolerance,
                  difference, last % buffer.elements(), last / buffer.elements(), dataset.name),
      measurement);
}

void note_error(double error, Measurement& measurement) {
  measurement.error = std::max(measurement.error.value_or(0), std::min(error, kOverflowError));
}

}  // namespace gtune
