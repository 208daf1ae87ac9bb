// Text for a terminal: paragraphs, tables and a progress bar.
#pragma once

#include <memory>

#include "tuner/sweep/options.hpp"
#include "tuner/sweep/report.hpp"

namespace gtune {

/// Text on one line: control characters, which could steer a terminal, become spaces.
std::string printable(std::string text);

/// `words` in lines of up to 100 columns: the first after `heading`, and the others indented as far.
std::string paragraph(const std::string& heading, const std::string& words);

using Cells = std::vector<std::string>;

/// Columns as wide as their contents.
class Table {
 public:
  /// A letter for each column: 'l' aligns it left and 'r' right. `headings` are the first row.
  explicit Table(std::string alignments, Cells headings = {}) : alignments_{std::move(alignments)} {
    if (!headings.empty()) add(std::move(headings));
  }

  /// The last cell of a short row runs on, and widens no column.
  void add(Cells cells, const Cells& more = {});
  [[nodiscard]] std::string text() const;

 private:
  std::string alignments_;
  std::vector<Cells> rows_;
};

/// The kind of memory that holds the caller's data.
inline std::string data_in(const Trial& trial) { return std::string{name(caller_memory_of(trial))}; }

/// Half the width of the confidence interval, as a percentage of the median.
std::string uncertainty_text(const Timing& timing);

/// Upload, compute, download, overlapped, host and idle. A part that was not measured is unset.
inline std::array<std::optional<double>, 6> parts_in_us(const TimeBreakdown& breakdown) {
  return {breakdown.upload_us,     breakdown.compute_us, breakdown.download_us,
          breakdown.overlapped_us, breakdown.host_us,    breakdown.idle_us};
}

/// An empty table with a column for a label, one for the total, and one for each of those parts.
Table table_of_breakdowns(const std::string& label);

/// On stderr: a bar on a terminal, and otherwise a line every few seconds. Destroying it takes the bar off
/// the terminal.
std::unique_ptr<Progress> make_progress_bar();

}  // namespace gtune
