// A spec's launches as a job for the pipeline.
#pragma once

#include "kernels/family.hpp"
#include "tuner/spec/spec.hpp"

namespace gtune::spec {

constexpr std::int64_t kMaxLaunches = 10'000;
constexpr std::size_t kScratchGuardBytes = 4096;

/// An in-out buffer is among both the inputs and the outputs. Throws InputError.
Signature signature_of(const Spec& spec, Frame frame);

/// What this configuration's expressions cannot give is the job's refusal.
runtime::Job job_of(const Spec& spec, const Program& program, Frame frame);

std::map<std::string, std::size_t> scratch_guards_of(const Spec& spec, Frame frame);

/// As the kernel takes it, by C's rules of alignment.
std::size_t bytes_of(const Argument& argument, const Frame& frame);

}  // namespace gtune::spec
