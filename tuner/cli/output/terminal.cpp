#include "tuner/cli/output/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "common/clock.hpp"

namespace gtune {
namespace {

/// In characters rather than UTF-8 bytes.
std::size_t width_of(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xc0U) != 0x80; }));
}

constexpr std::string_view kClearLine = "\r\x1b[K";

class ProgressBar final : public Progress {
 public:
  ~ProgressBar() override {
    if (on_terminal_) std::fputs(kClearLine.data(), stderr);
  }

  void begin(const std::string& phase, double until, double weight) override {
    phase_ = phase;
    done_ = until_;
    until_ = until;
    per_weight_ = (until - done_) / std::max(weight, 1.0);
    show();
  }

  void advance(double weight) override {
    done_ = std::min(done_ + weight * per_weight_, until_);
    show();
  }

 private:
  void show() {
    const auto now = Clock::now();
    if (now - shown_ < Seconds{on_terminal_ ? 0.1 : 5}) return;
    shown_ = now;
    const double elapsed_s = Seconds{now - start_}.count();
    const std::string left =
        done_ < 0.02 ? "" : fmt::format(", about {:.0f} s left", elapsed_s * (1 - done_) / done_);
    if (on_terminal_) {
      constexpr int kWidth = 30;
      fmt::print(stderr, "{}[{:<{}}] {:3.0f}% {}{}", kClearLine,
                 std::string(static_cast<std::size_t>(done_ * kWidth), '#'), kWidth, done_ * 100, phase_,
                 left);
    } else {
      fmt::print(stderr, "{:3.0f}% after {:.0f} s: {}{}\n", done_ * 100, elapsed_s, phase_, left);
    }
  }

  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
  std::string phase_;
  double done_ = 0;
  double until_ = 0;
  double per_weight_ = 0;
};

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, ' ');
  return text;
}

std::string paragraph(const std::string& heading, const std::string& words) {
  constexpr std::size_t kColumns = 100;
  std::istringstream stream{printable(words)};
  std::string text;
  std::string line = heading;
  const char* space = "";
  for (std::string word; stream >> word; space = " ") {
    if (*space != 0 && width_of(line) + 1 + width_of(word) > kColumns) {
      text += std::exchange(line, std::string(width_of(heading), ' ')) + '\n';
      space = "";
    }
    line += space + word;
  }
  return text + line + '\n';
}

void Table::add(Cells cells, const Cells& more) {
  cells.insert(cells.end(), more.begin(), more.end());
  for (std::string& cell : cells) cell = printable(std::move(cell));
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  const auto aligned_cells = [&](const Cells& row) {
    return row.size() - (row.size() < alignments_.size() ? 1 : 0);
  };
  std::vector<std::size_t> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < aligned_cells(row); ++i)
      widths.at(i) = std::max(widths.at(i), width_of(row[i]));
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(i < aligned_cells(row) ? widths[i] - width_of(row[i]) : 0, ' ');
      line += (alignments_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

std::string uncertainty_text(const Timing& timing) {
  return fmt::format("{:.1f}%", 50 * (timing.high_us - timing.low_us) / timing.median_us);
}

Table table_of_breakdowns(const std::string& label) {
  return Table{"lrrrrrrr",
               {label, "total", "upload", "compute", "download", "overlapped", "in CUDA calls", "idle"}};
}

std::unique_ptr<Progress> make_progress_bar() { return std::make_unique<ProgressBar>(); }

}  // namespace gtune
