#include "kernels/enhance/settings.hpp"

#include "tests/db/scratch.hpp"
#include "tests/kernels/enhance/workloads.hpp"

namespace gtune::enhance {
namespace {

std::string read(const std::string& name, const std::string& text) {
  const std::vector<Setting> settings = family().description().settings;
  return std::ranges::find(settings, name, &Setting::name)->read(text);
}

auto refuses_with(const std::string& cause) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(cause));
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(EnhanceSettings, KeepWordsAndSpellEqualValuesAlike) {
  EXPECT_EQ(read("filter", "smooth"), "smooth");
  EXPECT_EQ(read("filter", "gaussian:2.0"), "gaussian:2");
  EXPECT_EQ(read("curve", "stretch"), "stretch");
  EXPECT_EQ(read("curve", "gamma:0.50"), "gamma:0.5");
}

TEST(EnhanceSettings, TurnARowOrAColumnIntoAValueThatNeedsNoFile) {
  std::string stored;
  {
    const ScratchFolder folder;
    std::string column;
    std::string row;
    for (int level = 255; level >= 0; --level) {
      column += std::to_string(level + 0.25) + "\r\n";
      row += std::to_string(level) + (level > 0 ? "," : "\n");
    }
    stored = read("curve", folder.write("column.txt", column));
    EXPECT_EQ(read("curve", folder.write("row.csv", row)), stored);
  }
  EXPECT_EQ(read("curve", stored), stored);
  const Workload negative = workload_of({3, 1}, {{"curve", stored}, {"rounds", 0}});
  EXPECT_EQ(harness::run_reference(family(), negative, as_frame({0, 100, 255})), as_frame({255, 155, 0}));
}

TEST(EnhanceSettings, NameWhatIsWrongWithACurve) {
  for (const char* text : {"gamma:", "gamma:0", "gamma:-1", "gamma:2x", "gamma:nan", "gamma:inf"})
    EXPECT_THAT([&] { read("curve", text); }, refuses_with("G is a number above 0")) << text;
  EXPECT_THAT([] { read("curve", "equalise"); }, refuses_with("no such file, and a curve is equalize"));

  const ScratchFolder folder;
  for (const auto& file : {std::pair{repeated("1\n", 255), "255 rows of 1"},
                           {repeated("1 2\n", 128), "128 rows of 2"},
                           {repeated("1\n", 255) + "256", "level 255 is 256"},
                           {"-1\n" + repeated("1\n", 255), "level 0 is -1"},
                           {repeated("0.5\n", 256), "multiply them by 255"},
                           {"1\n2\nx\n", "line 3"}}) {
    EXPECT_THAT([&] { read("curve", folder.write("curve.txt", file.first)); }, refuses_with(file.second));
  }
}

TEST(EnhanceSettings, NeverOpenAFileForAStoredValue) {
  const ScratchFolder folder;
  const std::string file = folder.write("curve.txt", repeated("1\n", 256));
  for (const char* name : {"curve", "filter"})
    EXPECT_THAT(
        [&] {
          static_cast<void>(family().task(workload_of({8, 8}, {{name, file}})));
        },
        refuses_with("a stored"));
}

TEST(EnhanceSettings, RefuseAFrameWhoseCountsCouldOverflow) {
  EXPECT_THAT([] { static_cast<void>(family().task(workload_of({65536, 65536}))); }, refuses_with("2^32"));
}

}  // namespace
}  // namespace gtune::enhance
