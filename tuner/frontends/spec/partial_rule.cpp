// What can be known of a constraint while some of its parameters have no value yet.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tuner/frontends/spec/spec_space.hpp"

namespace gtune::spec {
namespace {

using expression::Node;
using expression::Operator;
using Kind = Node::Kind;

/// The possible values of an integer expression. If the bounds are unknown, the value may not even be an
/// integer.
struct Interval {
  bool is_known = false;
  double low = 0;
  double high = 0;
  std::int64_t factor = 1;  ///< Every value is a multiple of this factor.
};

/// Doubles hold integers exactly up to this value. A larger bound is loosened, which keeps it valid.
constexpr double kExact = 0x1p52;

Interval between(double low, double high, std::int64_t factor = 1) {
  return {true, low < -kExact ? -HUGE_VAL : std::min(low, kExact),
          high > kExact ? HUGE_VAL : std::max(high, -kExact), factor};
}

Interval exactly(const Datum& value) {
  if (!value.is_integer() || std::abs(value.number()) > kExact) return {};
  return between(value.number(), value.number(), std::max<std::int64_t>(std::abs(value.whole()), 1));
}

Interval either(const Interval& a, const Interval& b) {
  if (!a.is_known || !b.is_known) return {};
  return between(std::min(a.low, b.low), std::max(a.high, b.high), std::gcd(a.factor, b.factor));
}

bool is_false(const Interval& range) { return range.is_known && range.low == 0 && range.high == 0; }
bool is_true(const Interval& range) { return range.is_known && (range.low > 0 || range.high < 0); }
Interval truth(bool surely, bool never) { return between(surely ? 1 : 0, never ? 0 : 1); }
Interval negation(const Interval& range) { return truth(is_false(range), is_true(range)); }

/// Whether `one` is a single value that no value of `divisors` divides, going by their common factor.
bool is_no_multiple(const Interval& one, const Interval& divisors) {
  return one.low == one.high && static_cast<std::int64_t>(one.low) % divisors.factor != 0;
}

Interval product(const Interval& a, const Interval& b) {
  // Zero times an unbounded side is zero.
  const auto times = [](double x, double y) { return x == 0 || y == 0 ? 0 : x * y; };
  const auto [low, high] =
      std::minmax({times(a.low, b.low), times(a.low, b.high), times(a.high, b.low), times(a.high, b.high)});
  std::int64_t factor = 1;
  return between(low, high, __builtin_mul_overflow(a.factor, b.factor, &factor) ? a.factor : factor);
}

Interval equality(const Interval& a, const Interval& b) {
  return truth(a.low == a.high && b.low == b.high && a.low == b.low,
               a.high < b.low || b.high < a.low || is_no_multiple(a, b) || is_no_multiple(b, a));
}

Interval quotient(const Interval& a, const Interval& b) {
  if (a.low < 0 || b.low < 1) return {};
  return between(std::floor(a.low / b.high), std::floor(a.high / b.low));
}

Interval remainder(const Interval& a, const Interval& b) {
  if (b.low < 1) return {};
  if (a.low >= 0 && a.high < b.low) return a;
  return between(is_no_multiple(a, b) ? 1 : 0, b.high - 1);
}

Interval combined(Operator operation, const Interval& a, const Interval& b) {
  if (!a.is_known || !b.is_known) return {};
  switch (operation) {
    case Operator::kAdd:
      return between(a.low + b.low, a.high + b.high, std::gcd(a.factor, b.factor));
    case Operator::kSubtract:
      return between(a.low - b.high, a.high - b.low, std::gcd(a.factor, b.factor));
    case Operator::kMultiply:
      return product(a, b);
    case Operator::kFloorDivide:
      return quotient(a, b);
    case Operator::kModulo:
      return remainder(a, b);
    case Operator::kLess:
      return truth(a.high < b.low, a.low >= b.high);
    case Operator::kLessOrEqual:
      return truth(a.high <= b.low, a.low > b.high);
    case Operator::kGreater:
      return combined(Operator::kLess, b, a);
    case Operator::kGreaterOrEqual:
      return combined(Operator::kLessOrEqual, b, a);
    case Operator::kEqual:
      return equality(a, b);
    case Operator::kNotEqual:
      return negation(equality(a, b));
    default:
      return {};
  }
}

/// One step of sum, min or max.
Interval folded(std::string_view function, const Interval& a, const Interval& b) {
  if (function == "sum") return combined(Operator::kAdd, a, b);
  Interval range = either(a, b);
  if (function == "min") range.high = std::min(a.high, b.high);
  if (function == "max") range.low = std::max(a.low, b.low);
  return range;
}

/// What sum, min or max combines. Empty for another function, and for a list that is not written out.
std::span<const Node> folded_operands(const Node& call) {
  const std::string_view function = call.function->name;
  if (function != "sum" && function != "min" && function != "max") return {};
  if (call.operands.size() > 1) return call.operands;
  const Node& list = call.operands.front();
  return list.kind == Kind::kList ? std::span{list.operands} : std::span<const Node>{};
}

/// The operands of a + b + c, or of a * b * c, however they are bracketed.
void collect_operands(const Node& node, Operator operation, std::vector<const Node*>& operands) {
  if (node.kind != Kind::kBinary || node.operation != operation) return operands.push_back(&node);
  for (const Node& operand : node.operands) collect_operands(operand, operation, operands);
}

bool has_only_integers(const Node& node, const std::map<std::size_t, Interval>& open) {
  if (node.kind == Kind::kConstant) return node.value.is_integer();
  if (node.kind == Kind::kName) return !open.contains(node.slot) || open.at(node.slot).is_known;
  const bool may_give_fraction = node.operation == Operator::kDivide || node.operation == Operator::kPower;
  return node.kind == Kind::kBinary && !may_give_fraction &&
         std::ranges::all_of(node.operands,
                             [&](const Node& operand) { return has_only_integers(operand, open); });
}

void append_value(const Datum& value, std::string& state) {
  if (!value.is_integer()) {
    state.append("t").append(to_text(value)).push_back('\0');
    return;
  }
  const std::int64_t integer = value.whole();
  state.append("i").append(reinterpret_cast<const char*>(&integer), sizeof integer);
}

class PartialRule final : public Lookahead {
 public:
  PartialRule(const Expression& test, const OpenParameters& open, Frame& frame) : test_{test}, frame_{frame} {
    for (const std::size_t slot : test.reads()) {
      if (!open.contains(slot)) continue;
      const std::vector<Datum>& values = *open.at(slot);
      Interval& range = open_[slot] = values.empty() ? Interval{} : exactly(values.front());
      for (const Datum& value : values) range = either(range, exactly(value));
    }
    find_parts(test.tree());
  }

  [[nodiscard]] bool may_hold() const override {
    constexpr std::int64_t kStepsForBounds = 200;
    frame_.steps += kStepsForBounds;
    return !is_false(range_of(test_.tree()));
  }

  void append_state(std::string& state) const override {
    const std::size_t start = state.size();
    const auto is_integer = [&](std::size_t slot) {
      return open_.contains(slot) || frame_.values[slot].is_integer();
    };
    // Floating-point results depend on the order of operations, so floating-point operands are not combined.
    const bool combines = std::ranges::all_of(test_.reads(), is_integer);
    try {
      for (const Part& part : parts_) {
        Datum result = evaluate(*part.operands.front(), frame_);
        for (const Node* operand : std::span{part.operands}.subspan(1)) {
          if (!combines) append_value(result, state);
          result = combines ? apply(part.operation, result, evaluate(*operand, frame_))
                            : evaluate(*operand, frame_);
        }
        append_value(result, state);
      }
    } catch (const expression::Fault&) {
      // The whole constraint may never compute that part, as in `b == 0 or a % b == c`.
      state.resize(start);
      state += '!';
      for (const std::size_t slot : test_.reads()) {
        if (!open_.contains(slot)) append_value(frame_.values[slot], state);
      }
    }
  }

 private:
  /// The operands of one sum or product that read no unassigned parameter, or a single such expression.
  struct Part {
    Operator operation = Operator::kAdd;
    std::vector<const Node*> operands;
  };

  [[nodiscard]] bool is_settled(const Node& node) const {
    if (node.kind == Kind::kLocal || node.kind == Kind::kFor || node.kind == Kind::kIf) return false;
    if (node.kind == Kind::kName) return !open_.contains(node.slot);
    return std::ranges::all_of(node.operands, [&](const Node& operand) { return is_settled(operand); });
  }

  void find_parts(const Node& node) {
    if (node.kind == Kind::kConstant) return;
    if (is_settled(node)) return parts_.push_back({.operands = {&node}});
    const bool is_associative = node.kind == Kind::kBinary && has_only_integers(node, open_) &&
                                (node.operation == Operator::kAdd || node.operation == Operator::kMultiply);
    if (!is_associative) {
      for (const Node& operand : node.operands) find_parts(operand);
      return;
    }
    std::vector<const Node*> operands;
    collect_operands(node, node.operation, operands);
    Part part{node.operation};
    for (const Node* operand : operands)
      is_settled(*operand) ? part.operands.push_back(operand) : find_parts(*operand);
    if (!part.operands.empty()) parts_.push_back(std::move(part));
  }

  [[nodiscard]] Interval range_of(const Node& node) const {
    const std::vector<Node>& operands = node.operands;
    switch (node.kind) {
      case Kind::kConstant:
        return exactly(node.value);
      case Kind::kName: {
        const auto open = open_.find(node.slot);
        return open == open_.end() ? exactly(frame_.values[node.slot]) : open->second;
      }
      case Kind::kBinary:
        return combined(node.operation, range_of(operands[0]), range_of(operands[1]));
      case Kind::kNot:
        return negation(range_of(operands[0]));
      case Kind::kCall: {
        const std::span<const Node> items = folded_operands(node);
        if (items.empty()) return {};
        Interval range = range_of(items.front());
        for (const Node& item : items.subspan(1)) range = folded(node.function->name, range, range_of(item));
        return range;
      }
      case Kind::kChain: {
        Interval left = range_of(operands[0]);
        for (const Node& operand : std::span{operands}.subspan(1)) {
          const Interval right = range_of(operand);
          if (is_false(combined(operand.link, left, right))) return truth(false, true);
          left = right;
        }
        return truth(false, false);
      }
      case Kind::kAnd:
      case Kind::kOr: {
        // `and` and `or` return one of their operands, so the result is known only if it is certainly 0.
        const auto fails = [&](const Node& operand) { return is_false(range_of(operand)); };
        const bool is_zero = node.kind == Kind::kAnd ? std::ranges::any_of(operands, fails)
                                                     : std::ranges::all_of(operands, fails);
        return is_zero ? truth(false, true) : Interval{};
      }
      default:
        return {};
    }
  }

  const Expression& test_;
  Frame& frame_;
  std::map<std::size_t, Interval> open_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<Lookahead> lookahead_for(const Expression& test, const OpenParameters& open, Frame& frame) {
  return std::make_unique<PartialRule>(test, open, frame);
}

}  // namespace gtune::spec
