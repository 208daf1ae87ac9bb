// Finds attention that a PyTorch script spells out as a product, a softmax and a product.
#include <fmt/core.h>

#include <utility>

#include "common/text.hpp"
#include "profiler/analysis/program/program_rules.hpp"

namespace gtune {
namespace {

/// The fused kernel's time over that of the products that it replaces, as measured on an H100. It does not
/// use TF32.
double fused_share(const std::string& product) {
  if (contains_any(product, {"tf32", "tensorop_s1688gemm", "nvjet_sm90_sss"})) return 2.4;
  return contains_any(product, {"sgemm", "_f32f32_f32f32_f32_"}) ? 1.15 : 0.5;
}

/// The products, softmaxes and elementwise kernels of a program, in their order.
class AttentionFinder {
 public:
  struct Times {
    double products_us = 0;
    double fused_us = 0;
    double scores_us = 0;  ///< The passes over the matrix of scores.
    double kernels = 0;
  };

  /// Returns true for the softmax.
  bool add(const EventLabel& label, const std::string& framework_operator, double time_us) {
    const std::string& kernel = label.name;
    // A classifier's softmax follows aten::linear, whose weights are not data.
    const bool is_product = contains_any(
        framework_operator,
        {"aten::matmul", "aten::bmm", "aten::baddbmm", "aten::einsum", "BmmBackward", "BaddbmmBackward"});
    const bool is_softmax =
        is_softmax_kernel(kernel) && !contains_any(framework_operator, {"log_softmax", "LogSoftmax"});
    if (is_product) {
      if (stage_ == Stage::kScores) close();
      stage_ = stage_ == Stage::kNone      ? Stage::kFirstProduct
               : stage_ == Stage::kWeights ? Stage::kSecondProduct
                                           : stage_;
    } else if (stage_ != Stage::kNone && stage_ != Stage::kSecondProduct &&
               (is_softmax || contains_any(kernel, {"elementwise_kernel", "dropout"}))) {
      stage_ = is_softmax || stage_ == Stage::kWeights ? Stage::kWeights : Stage::kScores;
    } else {
      close();
      return false;
    }
    if (is_product) (stage_ == Stage::kFirstProduct ? first_product_ : second_product_) = &label;
    softmax_us_ += is_softmax ? time_us : 0;
    (is_product ? open_.products_us : open_.scores_us) += time_us;
    open_.fused_us += is_product ? fused_share(kernel) * time_us : 0;
    ++open_.kernels;
    return is_softmax;
  }

  void close() {
    const Times times = std::exchange(open_, {});
    const double softmax_us = std::exchange(softmax_us_, 0);
    if (std::exchange(stage_, Stage::kNone) != Stage::kSecondProduct) return;
    // A classifier in a loop has one product on both sides of its softmax, or few scores for its products.
    constexpr double kLeastSoftmaxShare = 0.15;
    if (first_product_ == second_product_ || softmax_us < kLeastSoftmaxShare * times.products_us) return;
    found.products_us += times.products_us;
    found.scores_us += times.scores_us;
    found.fused_us += times.fused_us;
    found.kernels += times.kernels;
  }

  Times found;

 private:
  enum class Stage : std::uint8_t { kNone, kFirstProduct, kScores, kWeights, kSecondProduct };
  Stage stage_ = Stage::kNone;
  Times open_;
  double softmax_us_ = 0;
  const EventLabel* first_product_ = nullptr;
  const EventLabel* second_product_ = nullptr;
};

}  // namespace

bool is_softmax_kernel(std::string_view name) { return contains_any(name, {"softmax_warp_", "SoftMax"}); }

Verdict judge_attention(const CallFacts& facts, const Windows& steady) {
  const LinkedTrace& trace = facts.trace;
  if (trace.framework() != Framework::kPyTorch) return {};
  AttentionFinder finder;
  Location where;
  for (const TraceEvent& event : trace.events()) {
    const TraceEvent* call = trace.activity(event) == Activity::kKernel && starts_within(steady, event)
                                 ? trace.call_of(event)
                                 : nullptr;
    if (call == nullptr) continue;
    const std::string& framework_operator = trace.site_of(*call).framework_operator;
    // The line of the backward pass is not the one to change.
    if (finder.add(trace.trace().label_of(event), framework_operator, in_us(event.duration_ns())) &&
        framework_operator.starts_with("aten::"))
      where.note(trace, {&event, call, call->start_ns}, event.duration_ns());
  }
  finder.close();
  const AttentionFinder::Times& found = finder.found;
  if (found.kernels == 0) return {};
  const double exposure = facts.attribution.kernel_exposure();
  const double saved_us = exposure * (found.scores_us + found.products_us - found.fused_us);
  Finding finding = facts.finding(
      FindingId::kUnfusedKernels, Cause::kCompute,
      facts.at_hosts_pace(saved_us, 1 - found.kernels / static_cast<double>(facts.attribution.kernels)));
  finding.place = where.place(trace, true);
  finding.claim = fmt::format(
      "A product, a softmax and another product, as in attention, take {} of the time. Each step writes the "
      "whole matrix of scores to memory or reads it back.",
      facts.share(exposure * (found.products_us + found.scores_us)));
  finding.evidence = {{"the products", exposure * found.products_us, Unit::kMicroseconds},
                      {"the steps between them", exposure * found.scores_us, Unit::kMicroseconds}};
  finding.advice =
      "If they compute softmax(q @ k.mT) @ v, replace them by "
      "torch.nn.functional.scaled_dot_product_attention, and pass it the scale, the mask and the dropout. It "
      "rounds differently, and does not return the weights.";
  return finding;
}

}  // namespace gtune
