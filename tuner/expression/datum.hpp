// The values of expressions, with Python's arithmetic.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace gtune::expression {

constexpr std::int64_t kMaxListLength = 65'536;

/// An error in an expression, without its location.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

class DivisionByZero : public Fault {
 public:
  DivisionByZero() : Fault{"division by zero"} {}
};

/// An integer, a floating-point number, a string or a list. True and False are 1 and 0.
class Datum {
 public:
  using List = std::vector<Datum>;

  // NOLINTBEGIN(google-explicit-constructor): each is a datum
  Datum(std::int64_t whole = 0) : whole_{whole} {}
  Datum(double fraction) : kind_{Kind::kFraction}, fraction_{fraction} {}
  /// The string and list constructors throw Fault if the length exceeds kMaxListLength.
  Datum(std::string word);
  Datum(List list);
  // NOLINTEND(google-explicit-constructor)
  static Datum truth(bool value) { return std::int64_t{value ? 1 : 0}; }

  [[nodiscard]] bool is_integer() const { return kind_ == Kind::kWhole; }
  [[nodiscard]] bool is_number() const { return kind_ <= Kind::kFraction; }
  [[nodiscard]] bool is_word() const { return kind_ == Kind::kWord; }
  [[nodiscard]] bool is_list() const { return kind_ == Kind::kList; }
  [[nodiscard]] bool is_true() const;

  /// Each accessor throws Fault if the value is of another kind.
  [[nodiscard]] std::int64_t whole() const { return is_integer() ? whole_ : refuse("an integer"); }
  [[nodiscard]] double number() const;
  [[nodiscard]] const std::string& word() const;
  [[nodiscard]] const List& list() const;

  /// The count of numbers and characters in the value, at any depth. It bounds the time that a comparison
  /// takes.
  [[nodiscard]] std::int64_t weight() const { return is_number() ? 1 : whole_; }

 private:
  enum class Kind : std::uint8_t { kWhole, kFraction, kWord, kList };

  [[noreturn]] std::int64_t refuse(const char* wanted) const;

  Kind kind_ = Kind::kWhole;
  // NOLINTBEGIN(readability-identifier-naming): private, though a union's members count as public
  union {
    std::int64_t whole_;
    double fraction_;
  };
  // NOLINTEND(readability-identifier-naming)
  std::shared_ptr<const void> content_;
};

/// Formats as Python's repr does, so a floating-point number always has a point or an exponent.
std::string to_text(const Datum& datum);

/// Drops the fractional part. Throws Fault if the result does not fit in 64 bits.
std::int64_t truncated(double number);

// clang-format off
enum class Operator : std::uint8_t {
  kAdd, kSubtract, kMultiply, kDivide, kFloorDivide, kModulo, kPower, kShiftLeft, kShiftRight, kBitAnd, kBitOr, kBitXor,
  kLess, kLessOrEqual, kGreater, kGreaterOrEqual, kEqual, kNotEqual, kIn, kNotIn, kIndex
};
// clang-format on

/// Throws Fault where Python raises an exception, and where an integer result would not fit in 64 bits.
Datum apply(Operator operation, const Datum& a, const Datum& b);
/// A fast form of `apply` for two integers. Returns false unless the result is an integer and there is no
/// error.
inline bool apply_to_wholes(Operator operation, std::int64_t a, std::int64_t b, std::int64_t& result) {
  const auto give = [&](std::int64_t value) {
    result = value;
    return true;
  };
  const auto is_divisible = [&] { return b != 0 && (b != -1 || a != INT64_MIN); };
  const auto rounds_down = [&] { return a % b != 0 && (a < 0) != (b < 0); };
  switch (operation) {
    case Operator::kAdd:
      return !__builtin_add_overflow(a, b, &result);
    case Operator::kSubtract:
      return !__builtin_sub_overflow(a, b, &result);
    case Operator::kMultiply:
      return !__builtin_mul_overflow(a, b, &result);
    case Operator::kFloorDivide:
      return is_divisible() && give(a / b - (rounds_down() ? 1 : 0));
    case Operator::kModulo:
      return b == -1 ? give(0) : b != 0 && give(a % b + (rounds_down() ? b : 0));
    case Operator::kBitAnd:
      return give(a & b);
    case Operator::kBitOr:
      return give(a | b);
    case Operator::kBitXor:
      return give(a ^ b);
    case Operator::kLess:
      return give(a < b);
    case Operator::kLessOrEqual:
      return give(a <= b);
    case Operator::kGreater:
      return give(a > b);
    case Operator::kGreaterOrEqual:
      return give(a >= b);
    case Operator::kEqual:
      return give(a == b);
    case Operator::kNotEqual:
      return give(a != b);
    default:
      return false;
  }
}

}  // namespace gtune::expression
