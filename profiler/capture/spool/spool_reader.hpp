// Turns spool files into a trace. `read_spool` does the whole job, and the other functions are its steps.
#pragma once

#include <filesystem>

#include "db/records/trace.hpp"

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "profiler/capture/spool/spool.hpp"

#include <span>
#include <string_view>

namespace gtune {

/// Joins the processes of a spool into one timeline, clipped to `window`, with the GPUs' stamps corrected
/// and the call sites named. The window ends early where a file could not be written or is damaged. GPUs get
/// no clocks. It takes little more memory than the events do.
[[nodiscard]] Trace read_spool(const std::filesystem::path& folder, Window window);

struct SourcePlace {
  std::string function;  ///< Demangled.
  std::string line;      ///< As "/src/video.cu:42"; empty without debug information.
};

/// The functions at each address of a program or library, from the innermost inlined one outwards. An address
/// that the file's symbols do not cover is left out. Source lines need debug information in the file itself.
[[nodiscard]] std::map<std::uint64_t, std::vector<SourcePlace>> look_up_code(
    const std::string& file, const std::set<std::uint64_t>& addresses);

struct CallSites {
  std::vector<std::string> names{""};   ///< As "blur at video.cu:42", each once. 0 is none.
  std::vector<std::uint32_t> of_stack;  ///< Into `names`.
};

/// Names the user's innermost function on each stack, where the files have symbols. `labels` tell the
/// kernels, for each of which nvcc writes a host function of the same name.
[[nodiscard]] CallSites name_call_sites(const std::vector<CallStack>& stacks,
                                        const std::vector<EventLabel>& labels);

/// The intervals between a marked launch and its marker in which none of its recorded work ran, among the
/// events of one process. Each has the label, the lane and the correlation of the kernel that it follows.
[[nodiscard]] std::vector<TraceEvent> child_work_among(std::span<const TraceEvent> events,
                                                       const std::vector<EventLabel>& labels,
                                                       const std::vector<Lane>& lanes);

}  // namespace gtune
