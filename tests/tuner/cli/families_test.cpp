// What holds for every built-in family, from the command line.
#include "kernels/built_in.hpp"
#include "tests/tuner/cli/without_gpu.hpp"

namespace gtune {
namespace {

using testing::HasSubstr;

class EachFamily : public WithoutGpu, public testing::WithParamInterface<const Family*> {};
INSTANTIATE_TEST_SUITE_P(BuiltIn, EachFamily, testing::ValuesIn(built_in_families()),
                         [](const auto& each) { return each.param->name(); });

TEST_P(EachFamily, IsTunedOnTheCpuAtSeveralSizesAndExported) {
  const std::string family = GetParam()->name();

  const Json sweep = json("sweep " + family + " --size 1x1,67x35 --batch 3 --budget 2");

  EXPECT_EQ(sweep.at("failed"), 0);
  EXPECT_GE(sweep.at("best").size(), 2 * GetParam()->description().precisions.size());
  EXPECT_EQ(json("export " + family + " -o tuned.h").at("rows"), sweep.at("best").size());
  EXPECT_THAT(content_of(folder() / "tuned.h"), HasSubstr("namespace gtune::" + family));
}

TEST_P(EachFamily, IsListedWithItsSettingsAndHasWorkForAGpu) {
  const std::string family = GetParam()->name();

  const std::string listed = succeed("list " + family).out;

  for (const Setting& setting : GetParam()->description().settings)
    EXPECT_THAT(listed, HasSubstr("  " + setting.name + " "));
  EXPECT_GT(json("sweep " + family + " --dry-run").at("space").at("valid"), 0);
}

}  // namespace
}  // namespace gtune
