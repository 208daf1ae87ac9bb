// Decides whether a run of a changed program has the original's results.
#pragma once

#include "tuner/frontends/program/workbench.hpp"

namespace gtune::program {

/// How far apart two downloads are, when they are read as real numbers.
struct Distance {
  double largest = 0;  ///< As a fraction of the largest magnitude.
  double mean = 0;     ///< Of each element's difference, as a fraction of its own magnitude.
};

/// Where a change is allowed to alter the results.
struct ResultError {
  double changed_share = 0;  ///< Of the bytes of the downloads that both runs saved.
  /// The largest difference as a fraction of a download's largest magnitude. Unset if some difference is more
  /// than a rounding error of f32 or f64.
  std::optional<double> largest;
};

/// Of one command line. A download's type is not known, so one that varies between the original's runs is
/// read as f32, or else as f64.
class ResultCheck {
 public:
  /// The runs must have saved their downloads, and must outlive this object. With `has_own_check`, the user's
  /// check judges the values. Throws InputError if the runs differ by more than rounding.
  ResultCheck(std::vector<const SurveyedRun*> originals, bool has_own_check);

  /// Whether a run must save its downloads to be judged.
  [[nodiscard]] bool has_scatter() const { return !scatter_.empty(); }

  /// The status is `ok` for the original's results.
  [[nodiscard]] Measurement judge(const SurveyedRun& run) const;

  /// The run must have saved its downloads. Unset if they do not correspond to the original's.
  [[nodiscard]] std::optional<ResultError> error_of(const SurveyedRun& run) const;

 private:
  struct Scatter {
    bool is_double = false;
    Distance most;
  };

  void measure_scatter(std::size_t download);
  void share_scatter_of_sums();
  [[nodiscard]] std::string fault_in_downloads(const SurveyedRun& run) const;

  std::vector<const SurveyedRun*> originals_;
  bool has_own_check_;
  std::optional<std::string> words_;  ///< Those of the output, if all runs agree on them.
  std::map<std::size_t, Scatter> scatter_;
};

}  // namespace gtune::program
