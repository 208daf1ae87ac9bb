// Events in rows, in a form that draws as quickly with a million of them as with a thousand.
#pragma once

#include "db/records/trace.hpp"
#include "viewer/models/chart.hpp"

namespace gtune::viewer {

/// What many bars are.
struct BarKind {
  std::string name;
  std::string details;
  Colour colour;
};

struct Bar {
  double start_us = 0;
  double end_us = 0;
  double busy_before_us = 0;  ///< The length of all earlier bars in its row.
  std::int64_t bytes = 0;
  std::uint32_t kind = 0;
};

/// Its bars are in order, and none overlaps another. Events that do, such as nested ranges, take more rows.
struct TimelineRow {
  std::string title;  ///< Empty in those further rows.
  std::vector<Bar> bars;
};

struct Timeline {
  Span extent_us;
  std::vector<BarKind> kinds;
  std::vector<TimelineRow> rows;
  std::int64_t covered = 0;  ///< Events that are not drawn, since too many others run at the same time.
};

Timeline timeline_of(const Trace& trace);

/// One bar, or a crowd of them that are too close to tell apart.
struct Patch {
  double start_us = 0;
  double end_us = 0;
  const Bar* bar = nullptr;  ///< In a crowd, a typical one.
  std::int64_t count = 1;
  double busy_share = 1;
};

/// The part of a row that lies in view, in at most two patches for each `resolution_us`.
std::vector<Patch> patches_of(const TimelineRow& row, Span view_us, double resolution_us);

std::string tip_of(const Timeline& timeline, const Patch& patch);

/// With the rows as its y axis, and a key.
Chart chart_of(std::shared_ptr<const Timeline> timeline, std::string title, std::string caption);

}  // namespace gtune::viewer
