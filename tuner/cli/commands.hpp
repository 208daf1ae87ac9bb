#pragma once

#include "tuner/cli/invocation.hpp"

namespace gtune {

Exit run_sweep(const Invocation& invocation);
Exit run_dry_sweep(const Invocation& invocation);
/// `view` and `report`: becomes gtune-view, so that gtune itself needs no Qt.
Exit run_viewer(const Invocation& invocation);
Exit run_best(const Invocation& invocation);
Exit run_profile(const Invocation& invocation);
Exit run_compare(const Invocation& invocation);
Exit run_check(const Invocation& invocation);
Exit run_explain(const Invocation& invocation);
Exit run_export(const Invocation& invocation);
Exit run_init(const Invocation& invocation);
Exit run_import(const Invocation& invocation);
Exit run_replay(const Invocation& invocation);
Exit run_apply(const Invocation& invocation);
Exit run_apply_stream(const Invocation& invocation);
Exit run_list(const Invocation& invocation);
Exit run_doctor(const Invocation& invocation);

/// The whole program. `worker` names the program beside it that holds the same families.
int run_command_line(const Families& families, const std::string& worker, int argc, const char* const* argv);

}  // namespace gtune
