#include "kernels/number_table.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "tests/db/scratch.hpp"

namespace gtune {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;

void expect_table(const std::string& text, std::size_t columns, const std::vector<double>& values) {
  SCOPED_TRACE(text);
  const NumberTable table = parse_number_table(text, "taps");
  EXPECT_EQ(table.columns, columns);
  EXPECT_EQ(table.rows, values.size() / columns);
  EXPECT_EQ(table.values, values);
}

std::string refusal(const std::string& text) {
  return refusal_of([&] { return parse_number_table(text, "taps"); });
}

std::string as_utf16(const std::string& ascii, bool big_endian) {
  std::string wide = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

TEST(NumberTable, ReadsWhatProgramsWrite) {
  const std::vector<std::string> files{
      "1,-0.25,3\n40,0.5,6\n",
      "1, -0.25,\t3\n40, .5,\t6.",
      "   1.0000000e+00  -2.5000000e-01   3.0000000e+00\n   4.0000000e+01   5.0000000e-01   6.0000000e+00\n",
      "   1.0e+00\t  -2.5e-01\t   3.0e+00\t\n   4.0e+01\t   5.0e-01\t   6.0e+00\t\n",
      "# Created by Octave\n# name: h\n# type: matrix\n# rows: 2\n# columns: 3\n 1 -0.25 3\n 40 0.5 6\n\n\n",
      "% taps; in rows, \"raw\"\n+1 -25E-2 3 # top; row\n4e1 +.5 6\n",
      "1 -0.25 3;\n40 0.5 6\n",
      "\xEF\xBB\xBF"s + "1;-0.25;3\r\n;;\r\n\r\n40;0.5;6\r\n",
      "sep=;\r1;-0,25;3;\r40;5,0E-01;6;\r",
      "1\t-0,25\t3\n40\t0,5\t6\n",
      "\"1\",\"-0,25\",\"3\",\"\"\n\"\",\"\"\n40,\"0,5\",6\n",
      "1;\u22120,25;3\n40;0,5;6\n",
      ",,,,\n,,1,-0.25,3\n,,40,0.5,6\n",
      as_utf16("1\t-0,25\t3\r\n40\t0,5\t6\r\n", false),
      as_utf16("1,-0.25,3\n40,0.5,6", true)};
  for (const std::string& text : files) expect_table(text, 3, {1, -0.25, 3, 40, 0.5, 6});
}

TEST(NumberTable, TellsDecimalCommasFromSeparatorsWhereTheTableDoes) {
  expect_table("1,2,1", 3, {1, 2, 1});
  expect_table("1,10\n", 2, {1, 10});
  expect_table("1,0\n0,-1\n", 2, {1, 0, 0, -1});
  expect_table("1, 2\n3, 4\n", 2, {1, 2, 3, 4});
  expect_table("0,25\n0.5,1\n", 2, {0, 25, 0.5, 1});
  expect_table("\"0,25\"\n\"0,75\"\n", 1, {0.25, 0.75});
  expect_table("1,250;0,125", 2, {1.25, 0.125});
  expect_table(",0\n,1.5,\n", 1, {0, 1.5});
  expect_table("7", 1, {7});
}

NumberTable unlabelled(const std::string& text) {
  return without_labels(parse_number_table(text, "taps"), "taps");
}

TEST(TableLabels, AreDroppedWhereTheyCanBeNothingElse) {
  const std::vector<double> values{0.25, 1, -1e-5, 2, 0.5, 3};
  for (const char* text :
       {"0,1,2\n0.25,1.0,-1e-05\n2.0,0.5,3.0\n", ",0,1,2\n0,0.25,1,-1e-05\n1,2,0.5,3\n",
        "\"0\";\"1\";\"2\"\r\n0,25;1,0;-1e-05\r\n2,0;0,5;3,0\r\n", "0,0.25,1.0\n1,-1e-05,2.0\n2,0.5,3.0\n",
        ",0\n0,0.25\n1,1\n2,-1e-5\n3,2\n4,0.5\n5,3\n"})
    EXPECT_EQ(unlabelled(text).values, values) << text;
  EXPECT_THAT(unlabelled(",0\n0,1\n1,2\n2,1\n").values, testing::ElementsAre(1, 2, 1));
}

TEST(TableLabels, AreNotSeenInRealFilters) {
  for (const char* text :
       {"0,1,2\n-1,0,1\n-2,-1,0\n", "0, 1\n-1, 0\n", "1,2,3\n4,5,6\n7,8,9\n", "0,1,0\n1,-4,1\n0,1,0\n",
        "0\n0.5\n1\n0.5\n0\n", "0,1,2\n", "0\n1\n-1\n", "1\n0.5\n0.25\n", "0.0,1,2\n1,2,1\n",
        "1, 2\n2, 4\n1, 2\n", "0,1,2\n-1,1,1\n-2,-1,0\n", "0.0,1,2\n1,2,1\n2,4,2\n1,2,1\n"})
    EXPECT_EQ(unlabelled(text).values, parse_number_table(text, "taps").values) << text;
}

TEST(TableLabels, ThatCouldBeValuesAreRefused) {
  for (const auto& [text, cause] : {std::pair{"0,1,2\n1,2,1\n2,4,2\n1,2,1\n", "header"},
                                    {"0\n0.25\n0.5\n0.25\n", "header"},
                                    {"0\n1\n2\n1\n", "header"},
                                    {"0,1,2\n1,2,1\n2,4,2\n", "header"},
                                    {"0,1\n1,-1\n", "header"},
                                    {"0.0,1.0,2.0\n0.1,0.2,0.1\n0.2,0.4,0.2\n0.1,0.2,0.1\n", "header"},
                                    {"0,1,-1\n1,2,-2\n2,1,-1\n", "index"},
                                    {"1,2,3\n0.25,0.5,0.25\n", "header"},
                                    {"0,1,2,1\n1,2,4,2\n2,1,2,1\n", "index"},
                                    {"0,0.25,0.5,0.25\n", "index"}})
    EXPECT_THAT(refusal_of([&] { return unlabelled(text); }), HasSubstr(cause)) << text;
}

TEST(NumberTable, NamesTheLineAndTheCause) {
  struct Case {
    std::string text;
    int line;
    std::string cause;
  };
  const std::vector<Case> cases{{"# taps\r\n\r\n1,2,3\r\n4,5\r\n", 4, "it has 2 numbers, but line 3 has 3"},
                                {"1 2\r3 4 5", 2, "it has 3 numbers"},
                                {"0,25\n0,5\n0,25\n", 1, "'0,25' is ambiguous"},
                                {"0,25", 1, "ambiguous"},
                                {"1\n-1,5\n1\n", 2, "ambiguous"},
                                {"1,2\n3,4\n", 1, "ambiguous"},
                                {"1\t2\n3\t1,024\n", 2, "thousands"},
                                {"0,5;1.024", 1, "other cells have points"},
                                {"1.024,5;2", 1, "thousands marks"},
                                {"1 024;2", 1, "thousands marks"},
                                {"1\u00A0024;2", 1, "outside ASCII"},
                                {"1,000,000", 1, "'000'"},
                                {"1;2;3\n4,5,6\n", 2, "one kind of separator"},
                                {"1,2 3,4", 1, "one kind of separator"},
                                {"1,2,3\n4,,6\n", 2, "empty"},
                                {"1\t\t3\n", 1, "empty"},
                                {"1;2\n;4\n", 2, "empty"},
                                {";2\n3;4\n", 1, "empty"},
                                {"left,right\n1,2\n", 1, "'left' is not a number"},
                                {"50%;50%", 1, "'50%' is not a number"},
                                {"1/9 1/9", 1, "'1/9' is not a number"},
                                {"0x10", 1, "not a number"},
                                {"+-1", 1, "not a number"},
                                {"\"1,2", 1, "not a number"},
                                {"1 2\n3 NaN\n", 2, "'NaN' is not a finite number"},
                                {"-Inf", 1, "not a finite number"},
                                {"1e999", 1, "out of range"},
                                {"1;2\n#DIV/0!;4\n", 2, "'#DIV/0!' is not a number"},
                                {"# name: a\n1 2\n# name: b\n3 4\n", 3, "a second variable"},
                                {"# name: a\n# type: double_range\n1 5 1\n", 2, "save -ascii"},
                                {"\x93NUMPY\x01\x00v\x00"s, 1, "binary"}};
  for (const Case& bad : cases) {
    EXPECT_THAT(refusal(bad.text),
                AllOf(HasSubstr(fmt::format("taps, line {}: ", bad.line)), HasSubstr(bad.cause)))
        << bad.text;
  }
  EXPECT_EQ(refusal(""), "taps holds no numbers");
  EXPECT_EQ(refusal("# only this\n,,\n"), "taps holds no numbers");
  EXPECT_THAT(refusal("\xFF\xFE"s + "1"), HasSubstr("UTF-16"));
}

TEST(NumberTable, ReadsBackRandomTablesInRandomStyles) {
  std::mt19937_64 random{3};
  const auto pick = [&](const std::vector<std::string>& choices) {
    return choices[random() % choices.size()];
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const std::size_t columns = 1 + random() % 6;
    const std::string separator = pick({",", ", ", ";", " ; ", "\t", " ", "   "});
    const std::string quote = pick({"", "", "\""});
    const std::string ending = pick({"", separator}) + pick({"\n", "\r\n", "\r", "\n\n"});
    const std::string format = pick({"{:.17e}", "{:+.17E}", "{:#.17g}"});
    const bool may_use_commas = !quote.empty() || (columns > 1 && (separator == ";" || separator == "\t"));
    const char mark = may_use_commas && random() % 2 == 0 ? ',' : '.';
    std::string text = pick({"", "# a, b; c\n"});
    std::vector<double> values(columns * (1 + random() % 5));
    for (std::size_t at = 0; at < values.size(); ++at) {
      values[at] =
          std::ldexp(static_cast<double>(random() >> 11U) - 0x1p52, -42 - static_cast<int>(random() % 60));
      std::string cell = fmt::format(fmt::runtime(format), values[at]);
      cell[cell.find('.')] = mark;
      text += quote + cell + quote + ((at + 1) % columns == 0 ? ending : separator);
    }
    expect_table(trial % 4 == 0 ? as_utf16(text, trial % 8 == 0) : text, columns, values);
  }
}

TEST(NumberTable, AnyTextIsReadWholeOrRefused) {
  std::mt19937 random{5};
  const std::string alphabet = "00112,,;\t \n\n\".-+e#";
  int accepted = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    std::string text(random() % 10, ' ');
    for (char& c : text) c = alphabet[random() % alphabet.size()];
    try {
      const NumberTable table = parse_number_table(text, "taps");
      ASSERT_FALSE(table.values.empty()) << text;
      ASSERT_EQ(table.values.size(), table.rows * table.columns) << text;
      ++accepted;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::StartsWith("taps"));
    }
  }
  EXPECT_GT(accepted, 1000);
}

TEST(NumberTable, NamesTheFileAndLimitsItsSize) {
  const ScratchFolder folder;
  EXPECT_EQ(read_number_table(folder.write("good.csv", "1,2,1\n")).columns, 3U);
  const auto ragged = folder.write("ragged.csv", "1,2,1\n2\n");
  EXPECT_THAT(refusal_of([&] { return read_number_table(ragged); }), HasSubstr("ragged.csv', line 2"));
  std::filesystem::resize_file(ragged, kMaxTableBytes + 1);
  EXPECT_THAT(refusal_of([&] { return read_number_table(ragged); }), HasSubstr("8 MiB"));
}

}  // namespace
}  // namespace gtune
