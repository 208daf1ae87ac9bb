#pragma once

#include "kernels/dataset.hpp"
#include "kernels/reduce/family.hpp"

namespace gtune::reduce {

inline Workload workload_of(ElementType precision, Op op, std::int64_t length, std::int64_t batch = 1) {
  return {"reduce", {length, 1}, precision, batch, {{"op", std::string{name(op)}}}};
}

/// Every precision with every operation.
inline std::vector<Workload> workloads_of(std::int64_t length, std::int64_t batch) {
  std::vector<Workload> workloads;
  for (const ElementType precision : pixel_types()) {
    for (const Op op : every<Op>()) workloads.push_back(workload_of(precision, op, length, batch));
  }
  return workloads;
}

/// What a sweep verifies a result on.
inline std::vector<Dataset> datasets_of(const Workload& workload) {
  std::vector<Dataset> datasets;
  for (const Pattern& pattern : family().task(workload).patterns) {
    datasets.push_back(with_answers(family(), workload,
                                    inputs_of(family().signature(workload), pattern, workload.batch, 1)));
    datasets.back().name = pattern.name;
    if (pattern.exact) datasets.back().tolerance = 0;
  }
  return datasets;
}

inline bool passes(const Bytes& output, const Dataset& dataset) {
  return compare(output, dataset, 0).mismatches == 0;
}

}  // namespace gtune::reduce
