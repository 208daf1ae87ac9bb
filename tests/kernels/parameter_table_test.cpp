#include "kernels/parameter_table.hpp"

#include <gmock/gmock.h>

namespace gtune::toy {
namespace {

enum class Variant : std::uint8_t { kNarrow, kWide };
constexpr auto names_of(Variant /*tag*/) { return names("narrow", "wide"); }
enum class Cache : std::uint8_t { kNone, kShared };

struct Tuning {
  Variant variant = Variant::kNarrow;
  Cache cache = Cache::kNone;
  int rows = 1;
  int columns = 2;
};

using Table = ParameterTable<Tuning>;

const Table& table() {
  static const Table kTable{
      "toy",
      {{&Tuning::cache, {"cache", "where pixels wait", {0, 1}, 0, 1}, "Cache"},
       {&Tuning::rows, {"rows", "rows for each thread", {4, 8}, 1, 64}},
       {&Tuning::columns, {"columns", "columns for each thread", {2}, 1, 32}}},
      [](Tuning& tuning) { tuning.columns = tuning.variant == Variant::kWide ? 16 : 2; }};
  return kTable;
}

TEST(ParameterTable, AMissingParameterKeepsTheDefaultOfItsVariant) {
  EXPECT_EQ(table().values_of(table().tuning_of({{"variant", "wide"}, {"cache", 1}})),
            (Values{{"variant", "wide"}, {"cache", 1}, {"rows", 1}, {"columns", 16}}));
  EXPECT_EQ(table().tuning_of({{"variant", "wide"}, {"columns", 4}}).columns, 4);
  EXPECT_THROW(static_cast<void>(table().tuning_of({{"variant", "tall"}})), InputError);
}

TEST(ParameterTable, WritesATuningAsAnInitializer) {
  EXPECT_EQ(table().initializer_of({Variant::kWide, Cache::kShared, 8, 4}, {"{}"}),
            "{toy::Variant{1}, Cache{1}, 8, 4, {}}");
}

TEST(ParameterTable, RefusesRowsThatWouldShiftAnInitializer) {
  const Table::Row cache{&Tuning::cache, {"cache"}};
  const Table::Row rows{&Tuning::rows, {"rows"}};
  const Table::Row columns{&Tuning::columns, {"columns"}};
  EXPECT_THROW((Table{"toy", {cache, columns}}), std::logic_error);
  EXPECT_THROW((Table{"toy", {cache, columns, rows}}), std::logic_error);
}

TEST(ParameterTable, AVariantChangesOnlyWhatItNames) {
  const Parameter rows = table().get(&Tuning::rows, {2}, {.max = 4, .compiled_in = true});
  EXPECT_EQ(std::tie(rows.name, rows.summary, rows.values, rows.min, rows.max, rows.compiled_in),
            std::tuple("rows", "rows for each thread", Integers{2}, 1, 4, true));
}

TEST(ParameterTable, SettingAParameterWaivesAPreferenceButNoRequirement) {
  const Space space{
      {"narrow",
       "",
       {table().get(&Tuning::rows)},
       {table().require("is even", [](const Tuning& t) { return t.rows % 2 == 0; }),
        table().prefer("is short", {&Tuning::rows}, [](const Tuning& t) { return t.rows < 8; })}}};
  EXPECT_THAT(enumerate(space, {}).valid, testing::ElementsAre(Config{{"variant", "narrow"}, {"rows", 4}}));
  EXPECT_THAT(enumerate(space, {.parameters = {{"rows", {3, 8}}}}).valid,
              testing::ElementsAre(Config{{"variant", "narrow"}, {"rows", 8}}));
}

}  // namespace
}  // namespace gtune::toy
