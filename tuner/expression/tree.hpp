#pragma once

#include "tuner/expression/functions.hpp"

namespace gtune::expression {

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

}  // namespace gtune::expression
