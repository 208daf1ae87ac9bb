#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tuner/expression/expression.hpp"
#include "tuner/expression/spelling.hpp"

namespace gtune::expression {
namespace {

using List = Datum::List;

bool less(const Datum& a, const Datum& b) { return apply(Operator::kLess, a, b).is_true(); }

const List& rivals(const List& arguments) {
  const List& list = arguments.size() == 1 ? arguments[0].list() : arguments;
  if (list.empty()) throw Fault{"an empty list has no min or max"};
  return list;
}

Datum range(const List& arguments) {
  const std::int64_t start = arguments.size() > 1 ? arguments[0].whole() : 0;
  const std::int64_t stop = arguments[arguments.size() > 1 ? 1 : 0].whole();
  const std::int64_t step = arguments.size() > 2 ? arguments[2].whole() : 1;
  if (step == 0) throw Fault{"a range's step is 0"};
  List items;
  // One item past the limit is enough for the list to be rejected.
  for (std::int64_t at = start; (step > 0 ? at < stop : at > stop) && std::ssize(items) <= kMaxListLength;) {
    items.emplace_back(at);
    if (__builtin_add_overflow(at, step, &at)) break;
  }
  return items;
}

Datum sum(const List& arguments) {
  Datum total;
  for (const Datum& item : arguments[0].list()) total = apply(Operator::kAdd, total, item);
  return total;
}

Datum sorted(const List& arguments) {
  List items = arguments[0].list();
  if (std::ranges::any_of(items, [](const Datum& item) { return std::isnan(item.number()); }))
    throw Fault{"nan cannot be sorted"};
  std::ranges::stable_sort(items, less);
  return items;
}

Datum size_of(const List& arguments) {
  const std::optional<ElementType> type = type_named(arguments[0].word());
  if (!type) throw Fault{fmt::format("{} is no element type", to_text(arguments[0]))};
  return static_cast<std::int64_t>(element_bytes(*type));
}

template <double (*Round)(double)>
Datum rounded(const List& arguments) {
  return arguments[0].is_integer() ? arguments[0] : truncated(Round(arguments[0].number()));
}

template <double (*Compute)(double)>
Datum real(const List& arguments) {
  const double result = Compute(arguments[0].number());
  if (!std::isfinite(result)) throw Fault{to_text(arguments[0]) + " is outside the function's range"};
  return result;
}

constexpr std::size_t kMany = kMaxListLength;

constexpr std::array<Function, 25> kFunctions{{
    {"range", 1, 3, range},
    {"list", 1, 1, [](const List& a) -> Datum { return a[0].list(); }},
    {"len", 1, 1, [](const List& a) -> Datum { return std::ssize(a[0].list()); }},
    {"min", 1, kMany, [](const List& a) { return *std::ranges::min_element(rivals(a), less); }},
    {"max", 1, kMany, [](const List& a) { return *std::ranges::max_element(rivals(a), less); }},
    {"sum", 1, 1, sum},
    {"sorted", 1, 1, sorted},
    {"all", 1, 1,
     [](const List& a) { return Datum::truth(std::ranges::all_of(a[0].list(), &Datum::is_true)); }},
    {"any", 1, 1,
     [](const List& a) { return Datum::truth(std::ranges::any_of(a[0].list(), &Datum::is_true)); }},
    {"abs", 1, 1,
     [](const List& a) { return a[0].number() < 0 ? apply(Operator::kSubtract, {}, a[0]) : a[0]; },
     "std::fabs({})"},
    {"pow", 2, 2, [](const List& a) { return apply(Operator::kPower, a[0], a[1]); }},
    {"bool", 1, 1, [](const List& a) { return Datum::truth(a[0].is_true()); }, "py::Number(py::truth({}))"},
    {"float", 1, 1, [](const List& a) -> Datum { return a[0].number(); }, "{}"},
    {"int", 1, 1, rounded<std::trunc>, "std::trunc({})"},
    {"round", 1, 1, rounded<std::nearbyint>, "std::nearbyint({})"},
    {"ceil", 1, 1, rounded<std::ceil>, "std::ceil({})"},
    {"floor", 1, 1, rounded<std::floor>, "std::floor({})"},
    {"sqrt", 1, 1, real<std::sqrt>, "py::Number(std::sqrt(static_cast<double>({})))"},
    {"exp", 1, 1, real<std::exp>, "py::Number(std::exp(static_cast<double>({})))"},
    {"log", 1, 1, real<std::log>, "py::Number(std::log(static_cast<double>({})))"},
    {"log2", 1, 1, real<std::log2>, "py::Number(std::log2(static_cast<double>({})))"},
    {"sin", 1, 1, real<std::sin>, "py::Number(std::sin(static_cast<double>({})))"},
    {"cos", 1, 1, real<std::cos>, "py::Number(std::cos(static_cast<double>({})))"},
    {"tanh", 1, 1, real<std::tanh>, "py::Number(std::tanh(static_cast<double>({})))"},
    {"sizeof", 1, 1, size_of},
}};

}  // namespace

std::span<const Function> functions() { return kFunctions; }

}  // namespace gtune::expression
