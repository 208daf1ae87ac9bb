#pragma once

#include "tuner/gpu/cubin_backend.hpp"
#include "tuner/spec/answers.hpp"

namespace gtune {

/// Runs a spec's reference on the card; see spec::RunReference. Throws CudaError.
std::vector<Bytes> run_reference(CubinBackend& backend, const runtime::Job& job, const Dataset& dataset,
                                 std::int64_t items, std::byte blank);

}  // namespace gtune
