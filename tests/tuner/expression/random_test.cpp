// Seeded property tests, and a short fuzz run.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "common/errors.hpp"
#include "tuner/expression/to_cpp.hpp"

namespace gtune::expression {
namespace {

Datum value_of(const std::string& text, std::vector<Datum> values = {}) {
  Frame frame{std::move(values)};
  return Expression{text, {"a", "b"}, ""}(frame);
}

TEST(ExpressionProperties, QuotientAndRemainderMakeTheWholeAndTheRemainderHasTheDivisorsSign) {
  std::mt19937_64 random{1};
  for (int round = 0; round < 1000; ++round) {
    const std::int64_t a = static_cast<std::int64_t>(random()) >> (2 + random() % 60);
    const std::int64_t b = (static_cast<std::int64_t>(random()) >> (2 + random() % 60)) | 1;
    ASSERT_TRUE(value_of("a // b * b + a % b == a and (0 <= a % b < b or b < a % b <= 0)", {a, b}).is_true())
        << a << ' ' << b;
    ASSERT_TRUE(
        value_of("float(a) // b == a // b and float(a) % b == a % b", {a % 100'000, b % 1000}).is_true())
        << a << ' ' << b;
  }
}

/// One expression twice: with the brackets that Python needs, and with all of them.
struct Written {
  std::string plain;
  std::string bracketed;
  int precedence = 99;
};

Written random_expression(std::mt19937& random, int depth) {
  constexpr std::array<std::pair<const char*, int>, 13> kOperators{{{"or", 1},
                                                                    {"and", 2},
                                                                    {"<", 4},
                                                                    {"==", 4},
                                                                    {"|", 5},
                                                                    {"^", 6},
                                                                    {"&", 7},
                                                                    {">>", 8},
                                                                    {"+", 9},
                                                                    {"-", 9},
                                                                    {"*", 10},
                                                                    {"//", 10},
                                                                    {"%", 10}}};
  const auto within = [](const Written& part, int least) {
    return part.precedence < least ? "(" + part.plain + ")" : part.plain;
  };
  if (depth == 0)
    return [](const std::string& leaf) { return Written{leaf, leaf}; }(std::to_string(1 + random() % 9));
  const Written left = random_expression(random, depth - 1);
  if (random() % 6 == 0) return {"-" + within(left, 11), "(-" + left.bracketed + ")", 11};
  if (random() % 12 == 0) return {"not " + within(left, 3), "(not " + left.bracketed + ")", 3};
  const Written right = random_expression(random, static_cast<int>(random() % depth));
  const auto& [sign, precedence] = kOperators.at(random() % kOperators.size());
  const std::string between = std::string{" "} + sign + " ";
  return {within(left, precedence + (precedence == 4 ? 1 : 0)) + between + within(right, precedence + 1),
          "(" + left.bracketed + between + right.bracketed + ")", precedence};
}

TEST(ExpressionProperties, BracketsThatPrecedenceImpliesChangeNothing) {
  std::mt19937 random{2};
  const auto result = [](const std::string& text) -> std::string {
    try {
      // Inside a list, it takes the general way rather than the one for integers.
      const std::string value = to_text(value_of(text));
      return value == to_text(value_of("[" + text + "][0]")) ? value : "the two ways differ for " + text;
    } catch (const InputError&) {
      return "refused";
    }
  };
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    const Written written = random_expression(random, 5);
    ASSERT_EQ(result(written.plain), result(written.bracketed)) << written.plain;
    refused += result(written.plain) == "refused" ? 1 : 0;
  }
  EXPECT_LT(refused, 300);
}

TEST(ExpressionFuzz, AnyTextGivesAValueOrARefusal) {
  const std::vector<std::string> seeds{"[2**i for i in range(a, 6) if i % 2]",
                                       "32 <= a * b <= 1024 and not a in (1, 2)",
                                       "max([a, b][-1], 1.5e3) // -b",
                                       "'x' + 'y' if a else [0] * b",
                                       "sum(sorted([a << b, ~a]))",
                                       "math.ceil(a / 0x10) ** round(.5)"};
  const std::vector<std::string> pieces{"(",      ")",
                                        "[",      "]",
                                        ",",      " for ",
                                        " in ",   " if ",
                                        " else ", " not ",
                                        "**",     "-",
                                        "'",      "9223372036854775807",
                                        "1e308",  ".",
                                        "\xff",   std::string(1, '\0'),
                                        "range",  "0x",
                                        "_",      " b ",
                                        "<"};
  std::mt19937 random{3};
  int values = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text = seeds[random() % seeds.size()];
    for (unsigned edits = 1 + random() % 3; edits-- > 0;)
      text.replace(random() % (text.size() + 1), random() % 4,
                   random() % 3 == 0 ? "" : pieces[random() % pieces.size()]);
    try {
      Frame frame{{std::int64_t{3}, std::int64_t{4}}};
      const Expression expression{text, {"a", "b"}, "fuzz"};
      ASSERT_FALSE(to_text(expression(frame)).empty());
      ++values;
      ASSERT_FALSE(to_cpp(expression, frame, {{0, "a"}}).empty());
    } catch (const InputError& error) {
      ASSERT_TRUE(std::string{error.what()}.starts_with("fuzz: ")) << text;
    }
  }
  EXPECT_GT(values, 400);
}

}  // namespace
}  // namespace gtune::expression
