#include "tuner/expression/datum.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gtune::expression {
namespace {

using List = Datum::List;

[[noreturn]] void refuse_length() {
  throw Fault{fmt::format("a list or a word may hold at most {} items", kMaxListLength)};
}

[[noreturn]] void refuse_overflow() { throw Fault{"an integer is past 64 bits"}; }

bool equal(const Datum& a, const Datum& b);

/// A long double holds every 64-bit integer and every double exactly.
long double exactly(const Datum& number) {
  return number.is_integer() ? static_cast<long double>(number.whole()) : number.number();
}

std::partial_ordering order(const Datum& a, const Datum& b) {
  if (a.is_word()) return a.word() <=> b.word();
  if (!a.is_list()) return exactly(a) <=> exactly(b);
  const auto [left, right] = std::ranges::mismatch(a.list(), b.list(), equal);
  if (left == a.list().end() || right == b.list().end()) return a.list().size() <=> b.list().size();
  return order(*left, *right);
}

bool equal(const Datum& a, const Datum& b) {
  if (a.is_list() && b.is_list()) return std::ranges::equal(a.list(), b.list(), equal);
  if (a.is_word() && b.is_word()) return a.word() == b.word();
  return a.is_number() && b.is_number() && exactly(a) == exactly(b);
}

bool contains(const Datum& many, const Datum& one) {
  if (many.is_word()) return many.word().find(one.word()) != std::string::npos;
  return std::ranges::any_of(many.list(), [&](const Datum& item) { return equal(item, one); });
}

Datum item_of(const List& list, std::int64_t index) {
  if (index < -std::ssize(list) || index >= std::ssize(list))
    throw Fault{fmt::format("a list of {} has no item {}", list.size(), index)};
  return list[static_cast<std::size_t>(index < 0 ? index + std::ssize(list) : index)];
}

Datum joined(const Datum& a, const Datum& b) {
  if (a.is_word()) return a.word() + b.word();
  List both = a.list();
  both.insert(both.end(), b.list().begin(), b.list().end());
  return both;
}

Datum repeated(const List& list, std::int64_t times) {
  if (list.empty()) return list;
  if (times > kMaxListLength / std::ssize(list)) refuse_length();
  List all;
  for (std::int64_t i = 0; i < times; ++i) all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::int64_t whole_power(std::int64_t base, std::int64_t exponent) {
  std::int64_t result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result)) refuse_overflow();
    if (exponent > 1 && __builtin_mul_overflow(base, base, &base)) refuse_overflow();
  }
  return result;
}

Datum power(const Datum& base, const Datum& exponent) {
  if (base.is_integer() && exponent.is_integer() && exponent.whole() >= 0)
    return whole_power(base.whole(), exponent.whole());
  if (base.number() == 0 && exponent.number() < 0) throw DivisionByZero{};
  const double result = std::pow(base.number(), exponent.number());
  if (!std::isfinite(result)) throw Fault{"a power is too large, or is no real number"};
  return result;
}

std::int64_t shifted(Operator operation, std::int64_t value, std::int64_t places) {
  if (places < 0) throw Fault{"a shift is negative"};
  const std::int64_t few = std::min<std::int64_t>(places, 63);
  if (operation == Operator::kShiftRight) return value >> few;
  const std::int64_t result = value << few;
  if (result >> few != value || (places > few && value != 0)) refuse_overflow();
  return result;
}

double divided(Operator operation, double a, double b) {
  if (b == 0) throw DivisionByZero{};
  if (operation == Operator::kDivide) return a / b;
  const double remainder = std::fmod(a, b);
  const bool rounds_down = remainder != 0 && (remainder < 0) != (b < 0);
  if (operation == Operator::kModulo) return rounds_down ? remainder + b : remainder;
  return std::round((a - remainder) / b) - (rounds_down ? 1 : 0);
}

Datum arithmetic(Operator operation, const Datum& a, const Datum& b) {
  if (operation == Operator::kAdd && !a.is_number()) return joined(a, b);
  if (operation == Operator::kMultiply && a.is_list()) return repeated(a.list(), b.whole());
  if (operation == Operator::kMultiply && b.is_list()) return repeated(b.list(), a.whole());
  if (a.is_integer() && b.is_integer() && b.whole() != 0 && operation != Operator::kDivide) refuse_overflow();
  if (operation == Operator::kAdd) return a.number() + b.number();
  if (operation == Operator::kSubtract) return a.number() - b.number();
  if (operation == Operator::kMultiply) return a.number() * b.number();
  return divided(operation, a.number(), b.number());
}

}  // namespace

Datum::Datum(std::string word) : kind_{Kind::kWord}, whole_{std::max<std::int64_t>(std::ssize(word), 1)} {
  if (whole_ > kMaxListLength) refuse_length();
  content_ = std::make_shared<const std::string>(std::move(word));
}

Datum::Datum(List list) : kind_{Kind::kList}, whole_{list.empty() ? 1 : 0} {
  for (const Datum& item : list) whole_ += item.weight();
  if (whole_ > kMaxListLength) refuse_length();
  content_ = std::make_shared<const List>(std::move(list));
}

std::int64_t Datum::refuse(const char* wanted) const {
  throw Fault{fmt::format("{} is not {}", is_list() ? "a list" : to_text(*this).substr(0, 60), wanted)};
}

bool Datum::is_true() const {
  if (is_number()) return is_integer() ? whole_ != 0 : fraction_ != 0;
  return is_word() ? !word().empty() : !list().empty();
}

double Datum::number() const {
  if (!is_number()) refuse("a number");
  return is_integer() ? static_cast<double>(whole_) : fraction_;
}

const std::string& Datum::word() const {
  if (!is_word()) refuse("a word");
  return *static_cast<const std::string*>(content_.get());
}

const List& Datum::list() const {
  if (!is_list()) refuse("a list");
  return *static_cast<const List*>(content_.get());
}

std::string to_text(const Datum& datum) {
  if (datum.is_integer()) return std::to_string(datum.whole());
  if (datum.is_word()) return "'" + datum.word() + "'";
  if (datum.is_number()) {
    const std::string text = fmt::format("{}", datum.number());
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
  }
  std::string items;
  for (const Datum& item : datum.list()) items += (items.empty() ? "" : ", ") + to_text(item);
  return "[" + items + "]";
}

std::int64_t truncated(double number) {
  if (std::isnan(number) || number < -0x1p63 || number >= 0x1p63) refuse_overflow();
  return static_cast<std::int64_t>(number);
}

Datum apply(Operator operation, const Datum& a, const Datum& b) {
  std::int64_t whole = 0;
  if (a.is_integer() && b.is_integer() && apply_to_wholes(operation, a.whole(), b.whole(), whole))
    return whole;
  switch (operation) {
    case Operator::kPower:
      return power(a, b);
    case Operator::kShiftLeft:
    case Operator::kShiftRight:
      return shifted(operation, a.whole(), b.whole());
    case Operator::kBitAnd:
    case Operator::kBitOr:
    case Operator::kBitXor:
      return apply(operation, a.whole(), b.whole());
    case Operator::kLess:
      return Datum::truth(std::is_lt(order(a, b)));
    case Operator::kLessOrEqual:
      return Datum::truth(std::is_lteq(order(a, b)));
    case Operator::kGreater:
      return Datum::truth(std::is_gt(order(a, b)));
    case Operator::kGreaterOrEqual:
      return Datum::truth(std::is_gteq(order(a, b)));
    case Operator::kEqual:
    case Operator::kNotEqual:
      return Datum::truth(equal(a, b) == (operation == Operator::kEqual));
    case Operator::kIn:
    case Operator::kNotIn:
      return Datum::truth(contains(b, a) == (operation == Operator::kIn));
    case Operator::kIndex:
      return item_of(a.list(), b.whole());
    default:
      return arithmetic(operation, a, b);
  }
}

}  // namespace gtune::expression
