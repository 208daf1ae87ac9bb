#include "tuner/expression/to_cpp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace gtune::expression {
namespace {

using Kind = Node::Kind;

constexpr std::string_view kCppFunctions =
    R"(// Python's arithmetic. A division by zero gives NaN, which fails any test.
namespace py {
typedef long double Number;  // holds every integer of 64 bits
inline Number divide(Number a, Number b) { return b == 0 ? NAN : static_cast<double>(a) / static_cast<double>(b); }
inline Number modulo(Number a, Number b) {
  const Number rest = std::fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
inline Number floor_divide(Number a, Number b) { return std::round((a - modulo(a, b)) / b); }
inline long long whole(Number a) { return std::fabs(a) < 9.2e18L ? static_cast<long long>(a) : 0; }
inline bool truth(Number a) { return a < 0 || a > 0; }
// A fraction is a double after every step, as it is in Python.
inline Number step(Number a) { return std::fabs(a) > 9e15L && a == std::floor(a) ? a : static_cast<double>(a); }
}  // namespace py
)";

/// Indexed by Operator, up to kNotEqual.
constexpr std::array kForms{"py::step({} + {})",
                            "py::step({} - {})",
                            "py::step({} * {})",
                            "py::divide({}, {})",
                            "py::floor_divide({}, {})",
                            "py::modulo({}, {})",
                            "py::step(std::pow({}, {}))",
                            "({} * std::exp2({}))",
                            "std::floor({} / std::exp2({}))",
                            "py::Number(py::whole({}) & py::whole({}))",
                            "py::Number(py::whole({}) | py::whole({}))",
                            "py::Number(py::whole({}) ^ py::whole({}))",
                            "py::Number({} < {})",
                            "py::Number({} <= {})",
                            "py::Number({} > {})",
                            "py::Number({} >= {})",
                            "py::Number({} == {})",
                            "py::Number(py::truth({} - {}))"};

class Translation {
 public:
  Translation(Frame& frame, const std::map<std::size_t, std::string>& variables)
      : frame_{frame}, variables_{variables} {}

  /// Returns C++ of type py::Number.
  std::string of(const Node& node) {
    if (!varies(node)) return constant(node);
    const std::vector<Node>& operands = node.operands;
    switch (node.kind) {
      case Kind::kName:
        return "py::Number(" + variables_.at(node.slot) + ")";
      case Kind::kBinary:
        return binary(node.operation, operands[0], operands[1]);
      case Kind::kChain: {
        std::vector<std::string> tests;
        for (std::size_t i = 1; i < operands.size(); ++i)
          tests.push_back("py::truth(" + binary(operands[i].link, operands[i - 1], operands[i]) + ")");
        return bounded(fmt::format("py::Number({})", fmt::join(tests, " && ")));
      }
      case Kind::kNot:
        return "py::Number(" + of(operands[0]) + " == 0)";
      case Kind::kAnd:
      case Kind::kOr:
        return first_that_is(node.kind == Kind::kOr, operands);
      case Kind::kConditional:
        if (!varies(operands[0])) return of(operands[evaluate(operands[0], frame_).is_true() ? 1 : 2]);
        return fmt::format("(py::truth({}) ? {} : {})", of(operands[0]), of(operands[1]), of(operands[2]));
      case Kind::kCall:
        return call(*node.function, operands);
      default:
        refuse();
    }
  }

 private:
  [[noreturn]] static void refuse() {
    throw Fault{"a header cannot hold a list that depends on the size; write it with plain arithmetic"};
  }

  /// Some operands are written twice, which could double the text at each level.
  static std::string bounded(std::string text) {
    if (text.size() > kMaxTextBytes) throw Fault{"it is too long for a header"};
    return text;
  }

  [[nodiscard]] bool varies(const Node& node) const {
    return (node.kind == Kind::kName && variables_.contains(node.slot)) ||
           std::ranges::any_of(node.operands, [this](const Node& operand) { return varies(operand); });
  }

  static std::string literal(const Datum& value) {
    if (!std::isfinite(value.number())) throw Fault{"a header cannot hold " + to_text(value)};
    return "py::Number(" + to_text(value) + ")";
  }

  std::string constant(const Node& node) try {
    return literal(evaluate(node, frame_));
  } catch (const DivisionByZero&) {
    return "py::Number(NAN)";
  }

  std::string binary(Operator operation, const Node& a, const Node& b) {
    if (operation <= Operator::kNotEqual)
      return fmt::format(fmt::runtime(kForms.at(static_cast<std::size_t>(operation))), of(a), of(b));
    if (operation == Operator::kIndex || varies(b)) refuse();
    std::string test = "false";
    const Datum items = evaluate(b, frame_);
    for (const Datum& item : items.list())
      test = bounded(std::move(test) + " || " + of(a) + " == " + literal(item));
    return fmt::format("py::Number({}({}))", operation == Operator::kNotIn ? "!" : "", test);
  }

  std::string first_that_is(bool truth, std::span<const Node> operands) {
    std::string text = of(operands.back());
    for (std::size_t i = operands.size() - 1; i-- > 0;) {
      const std::string value = of(operands[i]);
      text = bounded(fmt::format("({}py::truth({}) ? {} : {})", truth ? "" : "!", value, value, text));
    }
    return text;
  }

  std::string call(const Function& function, const std::vector<Node>& arguments) {
    const std::string_view name = function.name;
    if (name == "pow") return binary(Operator::kPower, arguments[0], arguments[1]);
    if (name == "min" || name == "max") {
      const std::vector<Node>& rivals = arguments[0].kind == Kind::kList ? arguments[0].operands : arguments;
      std::string text = of(rivals[0]);
      for (const Node& rival : std::span{rivals}.subspan(1))
        text = bounded(fmt::format("std::f{}({}, {})", name, text, of(rival)));
      return text;
    }
    const std::string argument = of(arguments[0]);
    if (function.cpp.empty()) refuse();
    return fmt::format(fmt::runtime(function.cpp), argument);
  }

  Frame& frame_;
  const std::map<std::size_t, std::string>& variables_;
};

}  // namespace

std::string_view cpp_functions() { return kCppFunctions; }

std::string to_cpp(const Expression& expression, Frame& frame,
                   const std::map<std::size_t, std::string>& variables) try {
  return Translation{frame, variables}.of(expression.tree());
} catch (const Fault& fault) {
  expression.refuse(fault.what());
}

/// Octal escapes end by themselves, and an escaped '?' starts no trigraph.
std::string cpp_literal(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char character : text) {
    const bool plain =
        character >= ' ' && character <= '~' && character != '"' && character != '\\' && character != '?';
    quoted += plain ? std::string(1, static_cast<char>(character)) : fmt::format("\\{:03o}", character);
  }
  return quoted + '"';
}

std::string in_capitals(std::string text) {
  for (char& character : text)
    character = std::isalnum(character) != 0 ? static_cast<char>(std::toupper(character)) : '_';
  return text;
}

}  // namespace gtune::expression
