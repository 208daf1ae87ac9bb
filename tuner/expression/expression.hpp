// Expressions by Python's rules. They can compute, and nothing else.
#pragma once

#include "tuner/expression/tree.hpp"

namespace gtune::expression {

/// For one evaluation: an item of a list that is made, compared or looped over is a step.
constexpr std::int64_t kMaxSteps = 1'000'000;

struct Frame {
  std::vector<Datum> values;  ///< By the places of the Names.
  std::vector<Datum> locals;
  std::int64_t steps = 0;  ///< Of all evaluations so far, so that a caller can bound its own work.
};

/// Throws Fault.
Datum evaluate(const Node& node, Frame& frame);

/// Every method throws InputError, which begins with the origin.
class Expression {
 public:
  /// `origin` is such as "file.toml:3". An empty one among the `names` holds a place and cannot be read.
  Expression(std::string text, const Names& names, std::string origin);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] const Node& tree() const { return *tree_; }
  /// The places of the names that it reads, in order.
  [[nodiscard]] const std::vector<std::size_t>& reads() const { return reads_; }

  [[nodiscard]] Datum operator()(Frame& frame) const;
  /// A fraction such as 4.0 will do.
  [[nodiscard]] std::int64_t whole(Frame& frame) const;
  /// What divides by zero does not hold.
  [[nodiscard]] bool holds(Frame& frame) const;

  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  std::string text_;
  std::string origin_;
  std::shared_ptr<const Node> tree_;
  std::vector<std::size_t> reads_;
  std::int64_t nodes_ = 0;
};

}  // namespace gtune::expression
