#include "tuner/expression/expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "common/errors.hpp"

namespace gtune::expression {
namespace {

using Kind = Node::Kind;

/// A fast path: a space's constraints are evaluated millions of times, and nearly all use only integers.
/// Returns false if the node needs the general path.
bool evaluate_whole(const Node& node, const Datum* values, std::int64_t& result) {
  if (node.kind == Kind::kName || node.kind == Kind::kConstant) {
    const Datum& value = node.kind == Kind::kName ? values[node.slot] : node.value;
    result = value.is_integer() ? value.whole() : 0;
    return value.is_integer();
  }
  std::int64_t left = 0;
  std::int64_t right = 0;
  if (node.kind == Kind::kBinary) {
    return evaluate_whole(node.operands[0], values, left) &&
           evaluate_whole(node.operands[1], values, right) &&
           apply_to_wholes(node.operation, left, right, result);
  }
  if (node.kind != Kind::kAnd && node.kind != Kind::kOr) return false;
  for (const Node& operand : node.operands) {
    if (!evaluate_whole(operand, values, result)) return false;
    if ((result != 0) == (node.kind == Kind::kOr)) break;
  }
  return true;
}

class Evaluation {
 public:
  explicit Evaluation(Frame& frame) : frame_{frame}, last_step_{frame.steps + kMaxSteps} {}

  Datum value_of(const Node& node) {
    const std::vector<Node>& operands = node.operands;
    switch (node.kind) {
      case Kind::kName:
        return frame_.values[node.slot];
      case Kind::kLocal:
        return frame_.locals[node.slot];
      case Kind::kBinary: {
        const Datum left = value_of(operands[0]);
        return applied(node.operation, left, value_of(operands[1]));
      }
      case Kind::kChain:
        return chain(operands);
      case Kind::kNot:
        return Datum::truth(!value_of(operands[0]).is_true());
      case Kind::kAnd:
      case Kind::kOr:
        return first_that_is(node.kind == Kind::kOr, operands);
      case Kind::kConditional:
        return value_of(operands[value_of(operands[0]).is_true() ? 1 : 2]);
      case Kind::kList:
        return values_of(operands);
      case Kind::kCall:
        return counted(node.function->call(values_of(operands)));
      case Kind::kComprehension: {
        Datum::List items;
        collect(operands[0], std::span{operands}.subspan(1), items);
        return items;
      }
      default:
        return node.value;
    }
  }

 private:
  void spend(std::int64_t steps) {
    frame_.steps += steps;
    if (frame_.steps > last_step_) throw Fault{fmt::format("it takes more than {} steps", kMaxSteps)};
  }

  Datum counted(Datum datum) {
    spend(datum.weight());
    return datum;
  }

  Datum applied(Operator operation, const Datum& a, const Datum& b) {
    if (operation != Operator::kIndex) spend(a.weight() + b.weight() - 2);
    return counted(apply(operation, a, b));
  }

  Datum::List values_of(const std::vector<Node>& nodes) {
    Datum::List values;
    for (const Node& node : nodes) values.push_back(counted(value_of(node)));
    return values;
  }

  Datum chain(const std::vector<Node>& operands) {
    Datum left = value_of(operands[0]);
    for (const Node& operand : std::span{operands}.subspan(1)) {
      Datum right = value_of(operand);
      if (!applied(operand.link, left, right).is_true()) return Datum::truth(false);
      left = std::move(right);
    }
    return Datum::truth(true);
  }

  Datum first_that_is(bool truth, const std::vector<Node>& operands) {
    Datum value;
    for (const Node& operand : operands) {
      spend(1);
      if ((value = value_of(operand)).is_true() == truth) break;
    }
    return value;
  }

  void collect(const Node& item, std::span<const Node> clauses, Datum::List& items) {
    if (clauses.empty()) return items.push_back(counted(value_of(item)));
    const Node& clause = clauses.front();
    const Datum subject = value_of(clause.operands[0]);
    if (clause.kind == Kind::kIf) {
      if (subject.is_true()) collect(item, clauses.subspan(1), items);
      return;
    }
    frame_.locals.resize(std::max(frame_.locals.size(), clause.slot + 1));
    for (const Datum& value : subject.list()) {
      spend(1);
      frame_.locals[clause.slot] = value;
      collect(item, clauses.subspan(1), items);
    }
  }

  Frame& frame_;
  std::int64_t last_step_;
};

/// Returns the number of nodes.
std::int64_t note_reads(const Node& node, std::set<std::size_t>& reads) {
  if (node.kind == Kind::kName) reads.insert(node.slot);
  std::int64_t nodes = 1;
  for (const Node& operand : node.operands) nodes += note_reads(operand, reads);
  return nodes;
}

}  // namespace

Datum evaluate(const Node& node, Frame& frame) {
  std::int64_t whole = 0;
  return evaluate_whole(node, frame.values.data(), whole) ? whole : Evaluation{frame}.value_of(node);
}

Expression::Expression(std::string text, const Names& names, std::string origin)
    : text_{std::move(text)}, origin_{std::move(origin)} {
  try {
    tree_ = std::make_shared<const Node>(parse(text_, names));
  } catch (const Fault& fault) {
    refuse(fault.what());
  }
  std::set<std::size_t> reads;
  nodes_ = note_reads(*tree_, reads);
  reads_.assign(reads.begin(), reads.end());
}

void Expression::refuse(std::string_view reason) const {
  constexpr std::size_t kMostQuoted = 80;
  throw InputError{fmt::format("{}: in \"{:.{}}{}\": {}", origin_, text_, kMostQuoted,
                               text_.size() > kMostQuoted ? "..." : "", reason)};
}

Datum Expression::operator()(Frame& frame) const try {
  return evaluate(*tree_, frame);
} catch (const Fault& fault) {
  refuse(fault.what());
}

std::int64_t Expression::whole(Frame& frame) const try {
  const Datum value = evaluate(*tree_, frame);
  if (value.is_integer()) return value.whole();
  if (value.number() == std::floor(value.number())) return truncated(value.number());
  throw Fault{to_text(value) + " is not an integer; use // or ceil()"};
} catch (const Fault& fault) {
  refuse(fault.what());
}

bool Expression::holds(Frame& frame) const try {
  frame.steps += nodes_;
  return evaluate(*tree_, frame).is_true();
} catch (const DivisionByZero&) {
  constexpr std::int64_t kStepsForThrowing = 500;
  frame.steps += kStepsForThrowing;
  return false;
} catch (const Fault& fault) {
  refuse(fault.what());
}

}  // namespace gtune::expression
