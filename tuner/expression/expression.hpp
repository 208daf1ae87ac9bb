// Expressions that follow Python's rules. They only compute values, and have no side effects.
#pragma once

#include <span>
#include <string_view>

#include "tuner/expression/datum.hpp"

namespace gtune::expression {

struct Function {
  std::string_view name;
  std::size_t fewest_arguments = 1;
  std::size_t most_arguments = 1;
  Datum (*call)(const Datum::List& arguments) = nullptr;
  /// The format of a call with one argument in an exported header. Empty if there is none.
  std::string_view cpp;
};

/// All the functions that an expression can call.
std::span<const Function> functions();

/// The names that an expression may read. A name's index here is its index in a Frame.
using Names = std::vector<std::string>;

constexpr int kMaxNesting = 100;
constexpr std::size_t kMaxTextBytes = 1U << 20U;

struct Node {
  enum class Kind : std::uint8_t {
    kConstant,
    kName,
    kLocal,  ///< A comprehension's variable.
    kBinary,
    kChain,  ///< a < b <= c
    kNot,
    kAnd,
    kOr,
    kConditional,  ///< The operands are the condition, the value if true, and the value if false.
    kList,
    kCall,
    kComprehension,  ///< Its operands are the item, then the clauses.
    kFor,            ///< kFor and kIf are the clauses of a comprehension.
    kIf,
  };

  Kind kind = Kind::kConstant;
  std::vector<Node> operands;
  /// In a chain, each operand's `link` holds the operator that precedes it.
  Operator operation = Operator::kAdd;
  Operator link = Operator::kEqual;
  std::size_t slot = 0;
  Datum value;
  const Function* function = nullptr;
  int height = 1;
};

/// Throws Fault.
Node parse(std::string_view text, const Names& names);

/// The limit for one evaluation. Each list item that is created, compared or looped over counts as a step.
constexpr std::int64_t kMaxSteps = 1'000'000;

struct Frame {
  std::vector<Datum> values;  ///< In the same order as the Names.
  std::vector<Datum> locals;
  /// The total over all evaluations so far, so that a caller can bound its own work.
  std::int64_t steps = 0;
};

/// Throws Fault.
Datum evaluate(const Node& node, Frame& frame);

/// Every method throws InputError, which begins with the origin.
class Expression {
 public:
  /// `origin` is a location such as "file.toml:3". An empty entry in `names` is a placeholder, and cannot be
  /// read.
  Expression(std::string text, const Names& names, std::string origin);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& origin() const { return origin_; }
  [[nodiscard]] const Node& tree() const { return *tree_; }
  /// The indices of the names that the expression reads, in order.
  [[nodiscard]] const std::vector<std::size_t>& reads() const { return reads_; }

  [[nodiscard]] Datum operator()(Frame& frame) const;
  /// Also accepts a floating-point value such as 4.0.
  [[nodiscard]] std::int64_t whole(Frame& frame) const;
  /// A condition that divides by zero is false.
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
