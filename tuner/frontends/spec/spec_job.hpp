// A spec's launches as a job for the pipeline.
#pragma once

#include "kernels/family.hpp"
#include "tuner/compile/module_facts.hpp"
#include "tuner/frontends/spec/spec.hpp"

namespace gtune::spec {

constexpr std::int64_t kMaxLaunches = 10'000;
constexpr std::size_t kScratchGuardBytes = 4096;

/// An in-out buffer is among both the inputs and the outputs. Throws InputError.
Signature signature_of(const Spec& spec, Frame frame);

/// What this configuration's expressions cannot give is the job's refusal. A job that is to run needs the
/// `layouts` of its compiled module.
runtime::Job job_of(const Spec& spec, const Program& program, Frame frame, const Layouts& layouts);

std::map<std::string, std::size_t> scratch_guards_of(const Spec& spec, Frame frame);

}  // namespace gtune::spec
