// Quantities as users write and read them, and results as CSV.
#include "common/units.hpp"
#include "tests/db/scratch.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/export/formats.hpp"

namespace gtune {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

TEST(Quantities, AreReadWithTheirUnits) {
  EXPECT_EQ(parse_size("1920X1081"), (Size{1920, 1081}));
  EXPECT_EQ(parse_size("4K"), (Size{3840, 2160}));
  EXPECT_EQ(parse_time_us("--t", "1.5ms", 1), 1500);
  EXPECT_EQ(parse_time_us("--t", "2 min", 1), 120e6);
  EXPECT_EQ(parse_time_us("--t", "3", 1e6), 3e6);
  EXPECT_EQ(parse_bytes("--b", "256MB"), 256'000'000);
  EXPECT_EQ(parse_bytes("--b", "2GiB"), std::int64_t{2} << 30);
  EXPECT_DOUBLE_EQ(parse_fraction("--e", "0.1%"), 1e-3);
  EXPECT_EQ(parse_fraction("--e", "0"), 0);
  EXPECT_THAT(split_lists({"a, b", "c,"}), ElementsAre("a", "b", "c", ""));
}

TEST(Quantities, WhatIsNoneIsRefusedWithTheFlagAndTheText) {
  for (const std::string text : {"", "-1", "nan", "inf", "1e999", "5 apples", "0x10", "1,5"}) {
    const auto refused = StartsWith("--flag cannot be '" + text + "'; it is ");
    EXPECT_THAT(refusal_of([&] { return parse_time_us("--flag", text, 1); }), refused);
    EXPECT_THAT(refusal_of([&] { return parse_bytes("--flag", text); }), refused);
    EXPECT_THAT(refusal_of([&] { return parse_fraction("--flag", text); }), refused);
    EXPECT_THAT(refusal_of([&] { return parse_integer("--flag", text, 0, 99); }), refused);
  }
  for (const char* text : {"64", "64x", "x64", "64x64x3", "1.5x2", "99999999999999999999x1"})
    EXPECT_THAT(refusal_of([&] { return parse_size(text); }), StartsWith("--size cannot be")) << text;
}

TEST(Quantities, AreShownToThreeDigits) {
  EXPECT_EQ(format_time(0.2341), "234 ns");
  EXPECT_EQ(format_time(9.996), "10.0 µs");
  EXPECT_EQ(format_time(999.6), "1.00 ms");
  EXPECT_EQ(format_time(5e9), "5000 s");
  EXPECT_EQ(format_bytes(999), "999 B");
  EXPECT_EQ(format_bytes(8'294'400), "8.29 MB");
}

/// By RFC 4180.
std::vector<std::vector<std::string>> parse_csv(std::string_view csv) {
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> row(1);
  bool quoted = false;
  for (std::size_t at = 0; at < csv.size(); ++at) {
    if (quoted && csv.substr(at, 2) == "\"\"") {
      row.back() += csv[at++];
    } else if (csv[at] == '"') {
      quoted = !quoted;
    } else if (!quoted && csv[at] == ',') {
      row.emplace_back();
    } else if (!quoted && csv[at] == '\n') {
      rows.push_back(std::exchange(row, {""}));
    } else {
      row.back() += csv[at];
    }
  }
  return rows;
}

/// Each row by its columns' names.
std::vector<std::map<std::string, std::string>> table_of(const std::vector<DeviceTrial>& trials) {
  const auto rows = parse_csv(trials_to_csv(trials));
  std::vector<std::map<std::string, std::string>> table(rows.size() - 1);
  for (std::size_t i = 0; i < table.size(); ++i) {
    EXPECT_EQ(rows[i + 1].size(), rows[0].size());
    for (std::size_t column = 0; column < rows[0].size(); ++column)
      table[i][rows[0][column]] = rows[i + 1].at(column);
  }
  return table;
}

TEST(Csv, AParameterNeverHidesAColumnOfItsName) {
  const auto row = table_of({{{}, {.config = {{"samples", 5}}, .result = {.timing = {{10, 10}, 10}}}}}).at(0);
  EXPECT_EQ(row.at("kernel_samples"), "5");
  EXPECT_EQ(row.at("samples"), "2");
}

TEST(Csv, HasAColumnForEachParameterAndLeavesEmptyWhatWasNotMeasured) {
  const Workload workload{"smooth", {3, 5}, ElementType::kU8, 4, {{"rounds", 7}}};
  const auto table = table_of(
      {{{},
        {.workload = workload,
         .config = {{"shift", -2}},
         .result = {.timing = {{10, 10}, 10}},
         .kernels = {{"a", 20}, {"b", 64}}}},
       {{}, {.workload = workload, .config = {{"tile", 8}}, .result = {Status::kCrashed, "a fault"}}}});

  using Cells = std::map<std::string, std::string>;
  EXPECT_THAT(
      table,
      ElementsAre(
          testing::IsSupersetOf(Cells{{"rounds", "7"},
                                      {"shift", "-2"},
                                      {"tile", ""},
                                      {"time_us", "10"},
                                      {"frame_us", "2.5"},
                                      {"samples", "2"},
                                      {"registers", "64"},
                                      {"spill_bytes", ""}}),
          testing::IsSupersetOf(Cells{
              {"tile", "8"}, {"status", "crashed"}, {"time_us", ""}, {"error", ""}, {"reason", "a fault"}})));
}

TEST(Csv, HostileNamesStayTextInTheirOwnCells) {
  for (const std::string text :
       {"=1+2", "+1", "-1", "@SUM(A1)", "\t=1", "a,b", "say \"no\"", "two\nlines", "\",=1"}) {
    const std::string expected = text.find_first_of("=+-@\t") == 0 ? "'" + text : text;

    const auto row =
        table_of({{{.name = text}, {.config = {{text, text}}, .result = {Status::kInvalid, text}}}}).at(0);

    EXPECT_EQ(row.at("device"), expected);
    EXPECT_EQ(row.at(expected), expected);
    EXPECT_EQ(row.at("reason"), expected);
  }
}

}  // namespace
}  // namespace gtune
