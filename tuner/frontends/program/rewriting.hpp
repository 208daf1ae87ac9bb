// Turns the values of knobs into edits of a program's sources. Apart from constants and __restrict__, every
// edit keeps the meaning of the code for any input.
#pragma once

#include "tuner/frontends/program/sources.hpp"

namespace gtune::program {

/// `run` is one with the same constants and no other change.
FileEdits edits_for(const Sources& sources, const std::vector<Knob>& knobs, const Changes& changes,
                    const KernelRuns& run);

/// Makes the kernel do nothing.
FileEdits edits_that_empty(const TunableKernel& kernel);

}  // namespace gtune::program
