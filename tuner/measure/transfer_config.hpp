#pragma once

#include "db/records/workload.hpp"
#include "kernels/runtime/transfer.hpp"
#include "kernels/space.hpp"
#include "profiler/analysis/trial/config_parts.hpp"

namespace gtune {

/// The pipeline's part of a configuration: memory, chunk, streams, graph, copy_threads and pieces.
runtime::Transfer transfer_of(const Config& config);

/// Returns `kernel` with its pipeline values replaced by `transfer`. Values that the mode ignores are left
/// out.
Config with_transfer(const Config& kernel, const runtime::Transfer& transfer);

constexpr runtime::Mode pipeline_mode(MemoryMode mode) { return static_cast<runtime::Mode>(mode); }

/// The pipeline's parameters, for `--set` and `gtune list`. A sweep derives the values that are not listed.
std::vector<Parameter> transfer_parameters();

}  // namespace gtune
