#pragma once

#include "profiler/analysis/call/rules.hpp"
#include "profiler/analysis/trial/siblings.hpp"

namespace gtune {

struct Remedy {
  const char* advice;
  const Observed* sibling;      ///< The trial that has tried it, if any.
  const char* claim = nullptr;  ///< Where its success shows something other than what was suspected.
};

/// A possible cause outside a trial's kernels.
struct Hypothesis {
  FindingId id;
  std::string claim;
  std::vector<Evidence> evidence;
  Verdict estimate;     ///< Of the first remedy. If it has evidence, that replaces the evidence above.
  const char* setting;  ///< That gives the first remedy.
  std::vector<Remedy> remedies;
};

/// Turns suspicions about the subject into findings, as far as its trace and its siblings bear them out.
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

  /// A sibling is the measure of one finding only, so settle the more specific suspicions first.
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
