#pragma once

#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {

struct Remedy {
  const char* advice;
  const Observed* sibling;      ///< A trial that applies this remedy, if there is one.
  const char* claim = nullptr;  ///< Replaces the claim if this remedy is the best.
};

/// A possible cause outside a trial's kernels.
struct Hypothesis {
  FindingId id;
  std::string claim;
  std::vector<Evidence> evidence;
  Verdict estimate;     ///< Of the first remedy. If it has evidence, that replaces the evidence above.
  const char* setting;  ///< The setting that applies the first remedy.
  std::vector<Remedy> remedies;
};

/// Turns hypotheses about a trial into findings. A sibling that applies a remedy confirms or overrules the
/// estimate.
class HypothesisTester {
 public:
  /// `siblings` must outlive this.
  explicit HypothesisTester(const Siblings& siblings);

  /// The nearest sibling with the same kernel and workload in that mode.
  [[nodiscard]] const Observed* in_mode(MemoryMode mode,
                                        std::initializer_list<std::string_view> varied = {}) const;
  /// The nearest with the same kernel and mode, on as many frames or more.
  [[nodiscard]] const Observed* varying(std::initializer_list<std::string_view> varied,
                                        const Siblings::Filter& fits) const;

  /// A sibling measures only one finding, so settle the more specific hypotheses first.
  void settle(const Hypothesis& hypothesis);
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }

 private:
  const Siblings& siblings_;
  const Trial& trial_;
  std::optional<RooflineBound> roofline_;
  std::vector<const Observed*> measures_;
  std::vector<Finding> findings_;
};

}  // namespace gtune
