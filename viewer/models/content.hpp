// What a page shows, as plain values that can pass between threads.
#pragma once

#include <cstdint>
#include <map>

#include "common/enum_names.hpp"
#include "db/records/finding.hpp"
#include "db/records/launch.hpp"
#include "db/records/trial_index.hpp"
#include "viewer/models/chart.hpp"

namespace gtune::viewer {

enum class Page : std::uint8_t {
  kSummary,
  kTransfers,
  kSpace,
  kRoofline,
  kTimeline,
  kScaling,
  kTrials,
  kCompare,
  kSource
};
constexpr auto names_of(Page /*tag*/) {
  return names("summary", "transfers", "space", "roofline", "timeline", "scaling", "trials", "compare",
               "source");
}

/// A choice that a page offers.
struct Picker {
  std::string name;
  std::vector<std::string> options;
  std::string chosen;
};

/// The chosen options, by picker name. A choice that is not among the options is ignored.
using Picks = std::map<std::string, std::string>;

/// Of a TextTable. A program may have thousands of kernels or ranges.
constexpr std::size_t kMostRows = 200;

struct TextTable {
  std::string title;
  std::string alignments;             ///< For each column 'l', 'r', or 'c' for code.
  std::vector<std::string> headings;  ///< May be empty.
  std::vector<std::vector<std::string>> rows;
};

/// A number at the top of a summary.
struct Figure {
  std::string value;
  std::string meaning;
};

struct FindingCard {
  FindingId id = FindingId::kAtLimit;
  std::string speedup;  ///< Empty if there is none.
  std::string claim;
  std::string advice;
  std::string place;
  std::string numbers;
  Page shown_on = Page::kSummary;
  std::optional<TrialId> trial;  ///< The trial that the finding is about.
};

struct Summary {
  std::string headline;
  std::string subject;
  std::vector<Figure> figures;
  std::vector<FindingCard> findings;
  bool is_all_judged = true;
  std::string findings_title = "What limits it, and what to do next";
  /// This field and the next describe the best kernel without copies, if the winner was timed end to end.
  std::string kernel_title;
  std::vector<FindingCard> kernel_findings;
};

enum class TrialColumn : std::uint8_t {
  kTrial,
  kTime,
  kSpread,
  kStatus,
  kVariant,
  kMemory,
  kStage,
  kError,
  kWorkload,
  kParameters
};
constexpr auto names_of(TrialColumn /*tag*/) {
  return names("Trial", "Per frame", "±", "Status", "Variant", "Memory", "Stage", "Error", "Workload",
               "Parameters");
}

struct TrialQuery {
  std::string filter;
  TrialColumn sorted_by = TrialColumn::kTime;
  bool descending = false;

  bool operator==(const TrialQuery&) const = default;
};

/// Cells are made as they come into view.
struct TrialList {
  std::shared_ptr<const TrialIndex> index;
  std::vector<const TrialBrief*> rows;  ///< Into the index.
  std::size_t unfiltered = 0;
  TrialQuery query;

  [[nodiscard]] std::string cell(std::size_t row, TrialColumn column) const;
};

struct TrialDetail {
  std::string title;
  std::string log;  ///< Of a failure.
  std::vector<TextTable> tables;
  std::vector<FindingCard> findings;
  std::vector<TextTable> counters;
  std::optional<Chart> samples;
};

struct Content {
  std::vector<Picker> pickers;
  std::optional<Summary> summary;
  std::vector<Chart> charts;
  std::vector<TextTable> tables;
  std::optional<TrialList> trials;
  std::optional<TrialDetail> detail;
  std::vector<std::string> notes;

  /// Offers a choice, and returns what was picked, or else `usual`. `options` must not be empty.
  std::string pick(const Picks& picks, const std::string& name, std::vector<std::string> options,
                   std::size_t usual = 0);
};

/// "grid 120x68x1, block 16x16x1"
std::string launch_text(const LaunchShape& shape);

/// One for each launch that was counted, or one that says why none was.
std::vector<TextTable> counter_tables(const CounterReport& report);

}  // namespace gtune::viewer
