#pragma once

#include "tuner/expression/functions.hpp"

namespace gtune::expression {

/// What an expression may read. A name's place here is its place in a Frame.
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
    kConditional,  ///< Its operands are the test, and the values if it holds and if not.
    kList,
    kCall,
    kComprehension,  ///< Its operands are the item, then the clauses.
    kFor,            ///< A clause, as is the next.
    kIf,
  };

  Kind kind = Kind::kConstant;
  std::vector<Node> operands;
  Operator operation = Operator::kAdd;  ///< In a chain, each operand has the one that precedes it in `link`.
  Operator link = Operator::kEqual;
  std::size_t slot = 0;
  Datum value;
  const Function* function = nullptr;
  int height = 1;
};

/// Throws Fault.
Node parse(std::string_view text, const Names& names);

}  // namespace gtune::expression
