// What a plot shows, apart from how it is drawn. The window and the report draw the same charts.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "db/records/trial.hpp"

namespace gtune::viewer {

/// What a colour means. The theme chooses the colour, so that it is the same on every page.
enum class Ink : std::uint8_t {
  kUpload,
  kCompute,
  kDownload,
  kOverlapped,
  kHost,
  kIdle,
  kHiddenCopies,  ///< A kernel whose copies cannot be told from its work.
  kRange,
  kPlain,
  kFaint,
  kFailure,
  kVariant,
  kHeat,
};

struct Colour {
  Ink ink = Ink::kPlain;
  int variant = 0;   ///< Its number within the family.
  double level = 0;  ///< Of heat: 0 for the fastest and 1 for the slowest.

  bool operator==(const Colour&) const = default;
};

enum class Quantity : std::uint8_t { kNumber, kMicroseconds, kShare, kRatio };

struct Span {
  double low = 0;
  double high = 0;
};

struct Tick {
  double at = 0;
  std::string label;
};

struct Axis {
  std::string title;
  Quantity quantity = Quantity::kNumber;
  bool logarithmic = false;
  std::vector<Tick> ticks;    ///< Replace the automatic round ticks.
  std::optional<Span> range;  ///< Overrides the range of the data.
  bool downward = false;
};

/// A row for each label, from the top.
Axis axis_of_rows(const std::vector<std::string>& labels, std::string title = {});

/// The tooltip and the trial of a point or a box.
struct Target {
  std::string tip;
  std::optional<TrialId> trial;
  bool selected = false;
};

struct Point {
  double x = 0;
  double y = 0;
  Target target;
};

enum class Style : std::uint8_t {
  kDots,
  kRings,
  kLineWithDots,
  kDashesWithRings,
  kLine,
  kDashes,
  kSteps,
  kArea
};

struct Series {
  std::string name;  ///< For the legend, which omits empty and repeated names.
  Colour colour;
  Style style = Style::kDots;
  std::vector<Point> points;
};

struct Box {
  Span x;
  Span y;
  Colour colour;
  std::string label;  ///< Shown if it fits.
  Target target;
  std::string corner;  ///< A letter or two.
};

/// Text beside a place. It is left out where it would cover an earlier one.
struct Note {
  /// kAlong follows a line on which y is proportional to x.
  enum class Side : std::uint8_t { kRight, kAbove, kAlong };

  double x = 0;
  double y = 0;
  std::string text;
  Side side = Side::kRight;
};

struct Timeline;

struct Chart {
  std::string title;
  std::string caption;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Box> boxes;
  std::vector<Note> notes;
  std::shared_ptr<const Timeline> timeline;
  bool zooms = false;
  bool wide = false;  ///< It takes a whole row of the page.

  /// Adds an entry to the key, for boxes.
  void name_colour(std::string name, Colour colour) {
    series.push_back({std::move(name), colour, Style::kArea});
  }
};

/// At most about `most` round values within the view, each labelled with its unit; or the axis's own ticks.
std::vector<Tick> ticks_for(const Axis& axis, Span view, int most);

/// The ranges that show all of a chart.
std::pair<Span, Span> full_view(const Chart& chart);

}  // namespace gtune::viewer
