// A spec's test data with its right answers.
#pragma once

#include "kernels/dataset.hpp"
#include "tuner/spec/spec.hpp"

namespace gtune::spec {

/// Runs the reference on a dataset's inputs, with `blank` in every byte of scratch and of what is only
/// written. Gives the outputs.
using RunReference =
    std::function<std::vector<Bytes>(const Dataset& dataset, std::int64_t items, std::byte blank)>;

/// With no answers.
Dataset inputs_for(const Spec& spec, const Workload& workload, std::uint64_t seed);

/// Throws InputError for a reference that could not tell right from wrong.
void add_answers(const Spec& spec, const Workload& workload, Dataset& dataset, const RunReference& run);

/// The contents of each constant symbol.
std::map<std::string, Bytes> constants_for(const Spec& spec, const Workload& workload, std::uint64_t seed);

}  // namespace gtune::spec
