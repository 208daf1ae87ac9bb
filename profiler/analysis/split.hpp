#pragma once

#include "db/records/trace.hpp"

namespace gtune {

/// Divides a traced call among upload, compute, download, their overlap, the host and idleness. Events are
/// clipped to the call, and events that overlap on one engine count once.
///
/// Migrations count as uploads and downloads. A kernel that faults on managed memory waits inside its own
/// interval, so while the card serves a page fault the kernel is taken to be stalled: that time is upload
/// (download, where only a download is recorded then), and neither compute nor overlap. This errs towards
/// transfer, since warps whose pages have arrived do run on. A migration outside any fault, such as a
/// prefetch, overlaps a kernel just as a copy does.
///
/// With `transfers_hidden`, the transfer parts and their busy times are absent, and all time in which the
/// card is active reads as compute. The tracer's own overhead is not the program's work, so it never counts
/// as host time unless it lies inside a CUDA call.
[[nodiscard]] Split split_of(const Trace& trace);

}  // namespace gtune
