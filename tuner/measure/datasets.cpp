#include "tuner/measure/datasets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/hash.hpp"
#include "common/text.hpp"

namespace gtune {

std::int64_t distinct_items(const Signature& signature, std::int64_t batch) {
  constexpr std::int64_t kElements = 4 << 20;
  const BufferSpec& first = (signature.inputs.empty() ? signature.outputs : signature.inputs).front();
  return std::min(batch, std::max<std::int64_t>(3, kElements / first.elements()) | 1);
}

namespace {

Dataset make_dataset(const Family& family, const Workload& workload, std::vector<Bytes> inputs,
                     Answers answers) {
  if (answers == Answers::kWith) return with_answers(family, workload, std::move(inputs));
  return {family.signature(workload), std::move(inputs)};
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

}  // namespace gtune
