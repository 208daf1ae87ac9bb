// Other tuners' specs, from $GTUNE_PUBLIC_DATA/t1.
#include "tests/tuner/frontends/spec/small_spec.hpp"

#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_family.hpp"

namespace gtune::spec {
namespace {

class PublicT1 : public testing::Test {
 protected:
  void SetUp() override {
    if (data_ == nullptr) GTEST_SKIP() << "GTUNE_PUBLIC_DATA is not set";
  }

  [[nodiscard]] Spec read(const std::string& name) const {
    return read_spec(std::filesystem::path{data_} / "t1" / (name + ".json"));
  }

  [[nodiscard]] std::vector<std::int64_t> grid_of(const std::string& name, const Config& config) const {
    const Spec spec = read(name);
    Frame frame = frame_of(spec, first_workload(spec), config);
    std::vector<std::int64_t> sides;
    for (const Expression& side : spec.program.launches.at(0).grid) sides.push_back(side.whole(frame));
    return sides;
  }

 private:
  const char* data_ = std::getenv("GTUNE_PUBLIC_DATA");
};

TEST_F(PublicT1, HaveTheirKnownCountsAndADefaultThatCanLaunch) {
  for (const auto& [name, total, valid] : {std::tuple{"convolution_milo", 10'240, 4'362},
                                           {"dedispersion_milo", 22'272, 11'130},
                                           {"hotspot_milo", 4'440'000, 82'984},
                                           {"ClTuneGemm", 26'244, 5'788},
                                           {"CoulombSum3d", 672, 210},
                                           {"GEMM-CAFF", 20'736, 10'312}}) {
    const SpecFamily family{read(name)};
    const Workload workload = first_workload(family.spec());
    const Enumeration space = family.configurations(workload, {DeviceKind::kGpu}, {}, {});
    EXPECT_EQ(space.total, total) << name;
    EXPECT_EQ(space.count, valid) << name;
    EXPECT_EQ(family.job(workload, family.baseline({})).refusal, "") << name;
  }
  EXPECT_THAT(refusal_of([&] { return read("Scan-CAFF"); }), testing::HasSubstr("line 78"));
}

TEST_F(PublicT1, TakeTheirGridsSizesAndBudgetsByTheirDialects) {
  EXPECT_THAT(grid_of("convolution_milo", {{"block_size_x", 48}, {"tile_size_x", 3}}),
              testing::ElementsAre(29, 256, 1));
  EXPECT_THAT(grid_of("ClTuneGemm", {{"MWG", 32}, {"MDIMC", 16}}), testing::ElementsAre(64, 128, 1));
  EXPECT_THAT(grid_of("CoulombSum3d", {{"Z_ITERATIONS", 8}}), testing::ElementsAre(16, 256, 32));
  const SpecFamily convolution{read("convolution_milo")};
  const Workload workload = first_workload(convolution.spec());
  EXPECT_EQ(convolution.signature(workload).inputs.at(1).elements(), 4110 * 4110);
  EXPECT_EQ(convolution.cost(workload, {}).constant_bytes, 15 * 15 * 4);
  EXPECT_EQ(read("CoulombSum3d").budget.configs, 10);
  EXPECT_EQ(read("GEMM-CAFF").budget.configs, 200);
}

}  // namespace
}  // namespace gtune::spec
