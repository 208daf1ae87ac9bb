#include "tuner/expression/expression.hpp"

#include <gmock/gmock.h>

#include "common/errors.hpp"

namespace gtune::expression {
namespace {

using testing::HasSubstr;

/// The value as text, or the refusal.
std::string outcome(const std::string& text) try {
  Frame frame{{std::int64_t{32}, std::int64_t{-7}, std::string{"float"}}};
  return to_text(Expression{text, {"block_x", "n", "T"}, "spec.toml:4"}(frame));
} catch (const InputError& error) {
  return error.what();
}

std::string times(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

void expect_values(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [text, value] : cases) EXPECT_EQ(outcome(text), value) << text;
}

// Every value is what CPython prints, with True and False as 1 and 0.
TEST(Expression, DividesAsPythonDoes) {
  expect_values({{"7 / 2", "3.5"},
                 {"8 / 2", "4.0"},
                 {"n // 2", "-4"},
                 {"7 // -2", "-4"},
                 {"n % 3", "2"},
                 {"7 % -3", "-2"},
                 {"-7.5 // 2", "-4.0"},
                 {"-7.5 % 2", "0.5"},
                 {"1 // 0.1", "9.0"},
                 {"-(-100 // block_x)", "4"}});
}

TEST(Expression, BindsOperatorsAsPythonDoes) {
  expect_values({{"-2**2", "-4"},
                 {"2**-1", "0.5"},
                 {"2**3**2", "512"},
                 {"1 + 2 << 3", "24"},
                 {"6 & 3 == 2", "1"},
                 {"1 | 6 ^ 3 & 2", "5"},
                 {"~n", "6"},
                 {"10 - 3 - 2", "5"},
                 {"not 1 == 2", "1"},
                 {"n >> 1", "-4"},
                 {"2 * 3 % 4", "2"},
                 {"0x1F + 0b11 + 1_000", "1034"},
                 {"1e3 + .5", "1000.5"},
                 {"1 if 0 else 2 if 0 else 3", "3"}});
}

TEST(Expression, ChainsComparisonsAndStopsEarly) {
  expect_values({{"32 <= block_x * 2 <= 64", "1"},
                 {"3 > 2 > 1", "1"},
                 {"1 < 0 < 1 // 0", "0"},
                 {"0 and 1 // 0", "0"},
                 {"5 or 1 // 0", "5"},
                 {"2 and 3", "3"},
                 {"[] or 4", "4"},
                 {"1 if n < 0 else 1 // 0", "1"},
                 {"block_x in (16, 32)", "1"},
                 {"n not in [1]", "1"},
                 {"T == 'float' != \"double\"", "1"},
                 {"2**53 + 1 == 2.0**53", "0"},
                 {"1 == 1.0 == True", "1"},
                 {"[1, 2] < [1, 3]", "1"}});
}

TEST(Expression, MakesLists) {
  expect_values({{"[1, 2] + list(range(32, 96 + 1, 32))", "[1, 2, 32, 64, 96]"},
                 {"[2**i for i in range(4) if i != 2]", "[1, 2, 8]"},
                 {"[a * b for a in (1, 2) for b in range(a + 1)]", "[0, 1, 0, 2, 4]"},
                 {"[n for n in range(n, -5)] + [n]", "[-7, -6, -7]"},
                 {"[[i for i in range(j)] + [j] for j in (1, 2)]", "[[0, 1], [0, 1, 2]]"},
                 {"range(5, 0, -2)[-1]", "1"},
                 {"(1,)", "[1]"},
                 {"[0] * 3", "[0, 0, 0]"},
                 {"max(i * i for i in [n, 2])", "49"},
                 {"min(3, 1.5)", "1.5"},
                 {"sum([1, 2]) + len([])", "3"},
                 {"sorted([3, 1])", "[1, 3]"}});
}

TEST(Expression, RoundsAsPythonDoes) {
  expect_values({{"ceil(7 / 2)", "4"},
                 {"math.floor(-0.5)", "-1"},
                 {"int(-2.7)", "-2"},
                 {"round(2.5) + round(3.5)", "6"},
                 {"abs(n)", "7"},
                 {"log2(block_x)", "5.0"},
                 {"sizeof(T)", "4"}});
}

TEST(Expression, NamesThePlaceTheCauseAndTheNearestName) {
  EXPECT_EQ(outcome("2 * blok_x"),
            "spec.toml:4: in \"2 * blok_x\": 'blok_x' is not known here; the nearest is 'block_x'");
  for (const auto& [text, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"ciel(1)", "the nearest is 'ceil'"},
           {"1 +", "it ends where a name or a value must follow"},
           {"(1", "',' or ')'"},
           {"n = 1", "'=' stands where an operator must"},
           {"1 && 2", "write 'and'"},
           {"1 // 0", "division by zero"},
           {"[1][1]", "no item 1"},
           {"T + 1", "1 is not a word"},
           {"min([])", "empty list"},
           {"range(1, 2, 0)", "step is 0"},
           {"12abc", "not a number"},
           {"__import__('os').system('true')", "no function '__import__'"},
           {"T.upper()", "'.' stands where"},
           {"sqrt(-1)", "outside"}}) {
    EXPECT_THAT(outcome(text), HasSubstr(cause)) << text;
  }
}

TEST(Expression, RefusesWhatIsPastItsLimits) {
  for (const char* text : {"2**63", "9**9**9", "1 << 63", "1 << 10**9", "9223372036854775808",
                           "-(-2**62 * 2)", "-2**62 * 2 // -1", "int(1e30)"})
    EXPECT_THAT(outcome(text), HasSubstr("past 64 bits")) << text;
  for (const char* text : {"range(10**18)", "[0] * 10**15", "[[0] * 1000] * 1000",
                           "[i for i in range(300) for j in range(300)]"})
    EXPECT_THAT(outcome(text), HasSubstr("at most 65536 items")) << text;
  EXPECT_EQ(outcome("len(range(65536))"), "65536");
  EXPECT_THAT(outcome("[0 for a in range(60000) for b in range(60000) if False]"),
              HasSubstr("more than 1000000 steps"));
  for (const std::string& text :
       {times("(", 50'000), times("-", 50'000) + "1", times("not ", 50'000) + "1",
        "1" + times(" + 1", 50'000), times("1 if 1 else ", 50'000),
        "[1" + times(" for a in [1]", 50'000) + "]", "[0]" + times("[0]", 50'000), times("2 ** ", 50'000)}) {
    EXPECT_THAT(outcome(text), HasSubstr("nested more than 100 deep")) << text.substr(0, 30);
  }
  EXPECT_EQ(outcome(times("(", 90) + "1" + times(")", 90)), "1");
}

TEST(Expression, AsAConstraintDoesNotHoldWhereItDividesByZero) {
  Frame frame{{std::int64_t{0}}};
  EXPECT_FALSE((Expression{"8 % n == 0", {"n"}, ""}.holds(frame)));
  EXPECT_THROW(static_cast<void>(Expression{"n < 'a'", {"n"}, ""}.holds(frame)), InputError);
}

}  // namespace
}  // namespace gtune::expression
