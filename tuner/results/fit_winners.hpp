// Which winners may go into code that runs.
#pragma once

#include "tuner/export/packages.hpp"
#include "tuner/results/stored_winners.hpp"

namespace gtune {

/// Leaves out, with a note, the winners that are not known to be right for the code as it is now. It may
/// leave none, since a build must not fail for want of a winner. Throws InputError.
TuningResults results_to_export(const WinnerSource& source, bool keep_outdated,
                                const std::string& sweep_command, const Notify& notify);

/// The nearest winner of a user's family that is current and right for this workload. Unset if the defaults
/// must run. Throws InputError if those are known to fail too.
std::optional<Winner> winner_to_apply(const WinnerSource& source, const Workload& workload,
                                      const DeviceInfo& gpu, const Notify& notify);

}  // namespace gtune
