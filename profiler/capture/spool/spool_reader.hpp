// Turns spool files into a trace. `read_spool` does the whole job, and the other functions are its steps.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "db/records/trace.hpp"
#include "profiler/capture/spool/spool.hpp"

namespace gtune {

/// Joins the processes of a spool into one timeline, clipped to `window`, with the GPUs' stamps corrected
/// and the call sites named. The window ends early where a file could not be written or is damaged. GPUs get
/// no clocks. It takes little more memory than the events do.
[[nodiscard]] Trace read_spool(const std::filesystem::path& folder, Window window);

struct SourcePlace {
  std::string function;  ///< Demangled.
  SourceLine source;     ///< Unknown without debug information.
};

/// The functions at each address of a program or library, from the innermost inlined one outwards. An address
/// that the file's symbols do not cover is left out. Source lines need debug information in the file itself.
[[nodiscard]] std::map<std::uint64_t, std::vector<SourcePlace>> look_up_code(
    const std::string& file, const std::set<std::uint64_t>& addresses);

struct CallSites {
  std::vector<CallSite> sites = std::vector<CallSite>(1);  ///< Each once. 0 is none.
  std::vector<std::uint32_t> of_caller;                    ///< Into `sites`.
};

/// Names the user's innermost function for each caller, in Python or where the files have symbols. `labels`
/// tell the kernels, for each of which nvcc writes a host function of the same name.
[[nodiscard]] CallSites name_call_sites(const std::vector<Caller>& callers,
                                        const std::vector<EventLabel>& labels);

}  // namespace gtune
