#pragma once

#include <filesystem>

#include "db/records/trace.hpp"

namespace gtune {

/// Writes the timeline as Chrome's trace-event JSON, which Perfetto opens. It is streamed, and replaces the
/// file and fails as write_file_atomically does.
void write_perfetto(const std::filesystem::path& file, const Trace& trace);

}  // namespace gtune
