// The space, and what its jobs ask of a GPU.
#include <gmock/gmock.h>

#include <set>

#include "kernels/runtime/dry_backend.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/enhance/workloads.hpp"

namespace gtune::enhance {
namespace {

using testing::ElementsAre;

std::vector<Values> chains(std::initializer_list<const char*> filters) {
  std::vector<Values> all{{}, {{"rounds", 0}}, {{"rounds", 25}, {"curve", "gamma:2"}}, {{"border", "zero"}}};
  for (const char* filter : filters) all.push_back({{"filter", filter}, {"rounds", 3}, {"curve", "stretch"}});
  return all;
}

std::set<std::string> kernels_of(const runtime::Job& job) {
  std::set<std::string> all;
  for (const auto& kernel : needs_of(job, gpu_of(example::t4()), runtime::Alignment::kEither).kernels)
    all.insert(kernel.expression);
  return all;
}

TEST(EnhanceSpace, OffersEveryVariantAndListsTheSameParametersForEveryChain) {
  std::set<std::set<std::string>> vocabularies;
  for (const Values& chain : chains({"101x101", "gaussian:4"})) {
    const Workload workload = workload_of({1920, 1080}, chain);
    const Space space = family().space(workload, example::h100());
    std::set<std::string> names;
    for (const Parameter& parameter : space.front().parameters) names.insert(parameter.name);
    vocabularies.insert(names);

    std::set<std::string> variants;
    for (const Config& config : enumerate(space, {{}, {{"threads", {256}}, {"blocks_per_sm", {4}}}}).valid) {
      variants.insert(to_text(config.at("variant")));
      EXPECT_TRUE(family().suits(workload, config)) << to_text(workload) << ' ' << to_text(config);
    }
    EXPECT_THAT(variants, ElementsAre("fused", "resident", "round_trips")) << to_text(workload);
  }
  EXPECT_EQ(vocabularies.size(), 1);
}

TEST(EnhanceSpace, HasABaselineAndADefaultForEveryChainAndAHeaderHasTheDefaultsKernels) {
  std::set<std::string> exported;
  for (const runtime::Job& job :
       family().description().launcher.value_or(Launcher{}).defaults(ElementType::kU8))
    exported.merge(kernels_of(job));
  const DeviceInfo gpu = example::t4();
  for (const Values& chain : chains({"1x1", "2x5", "5x5", "7x7", "15x15", "101x101", "gaussian:0.5",
                                     "gaussian:1", "gaussian:1.5", "gaussian:4", "gaussian:30"})) {
    for (const Shape& shape : {Shape{1, 1}, {1920, 1080}, {1921, 1081}}) {
      const Workload workload = workload_of(shape, chain);
      SCOPED_TRACE(to_text(workload));
      EXPECT_EQ(family().job(workload, family().baseline(gpu)).refusal, "");
      const runtime::Job job = family().job(workload, family().default_config(workload, gpu));
      EXPECT_EQ(job.refusal, "");
      EXPECT_LE(needs_of(job, gpu_of(gpu)).shared_bytes, gpu.shared_bytes_per_block);
      EXPECT_THAT(kernels_of(job), testing::IsSubsetOf(exported));
    }
  }
}

TEST(EnhanceSpace, ATileAddsOneKernelToAHeaderSinceUnalignedRowsTakeTheDefaults) {
  const Workload workload = workload_of({1920, 1080});
  Config config = family().default_config(workload, example::h100());
  config["rows"] = 13;
  config["vector"] = 8;
  std::set<std::string> added = kernels_of(family().job(workload, config));
  for (const runtime::Job& job :
       family().description().launcher.value_or(Launcher{}).defaults(ElementType::kU8)) {
    for (const std::string& kernel : kernels_of(job)) added.erase(kernel);
  }
  EXPECT_THAT(added, testing::ElementsAre(testing::EndsWith("U8, 8, 13, 8, 0>")));
}

TEST(EnhanceSpace, NoAddressLaunchesAKernelThatAnExportWouldLack) {
  alignas(16) std::array<std::byte, 16> memory{};
  for (const Values& chain : chains({"3x3"})) {
    const Workload workload = workload_of({1920, 1080}, chain);
    const Space space = family().space(workload, example::h100());
    for (const Config& config : enumerate(space, {{"fused"}, {}}).valid) {
      const runtime::Job job = family().job(workload, config);
      runtime::DryBackend backend{gpu_of(example::t4())};
      for (std::byte& at : memory)
        job.enqueue(backend, {{&at}, {&at}, memory.data(), memory.data()}, 1, nullptr);
      const std::set<std::string> exported = kernels_of(job);
      for (const runtime::Kernel& kernel : backend.needs().kernels)
        ASSERT_THAT(exported, testing::Contains(kernel.expression))
            << to_text(workload) << ' ' << to_text(config);
    }
  }
}

TEST(EnhanceSpace, TriesPlainKernelsOnceWhenAskedFor) {
  const Space space = family().space(workload_of({1920, 1080}), example::h100());
  EXPECT_EQ(enumerate(space, {{"round_trips"}, {{"plain", {1}}}}).valid.size(), 1);
}

TEST(EnhanceSpace, RefusesAConfigurationThatWouldSumInAnotherOrder) {
  std::vector<Workload> workloads;
  for (const char* filter : {"smooth", "5x5", "gaussian:1"})
    workloads.push_back(workload_of({64, 64}, {{"filter", filter}}));
  for (const Workload& tuned : workloads) {
    const Config config = family().default_config(tuned, example::h100());
    for (const Workload& other : workloads) {
      EXPECT_EQ(family().suits(other, config), other == tuned);
      EXPECT_EQ(family().job(other, config).refusal.empty(), other == tuned);
    }
  }
}

/// Notes launches, and copies of a whole frame to or from the host's scratch.
class Traffic final : public runtime::Backend {
 public:
  Traffic(const char* variant, const char* curve) {
    const Workload workload = workload_of({kSide, kSide}, {{"curve", curve}});
    Config config = family().default_config(workload, example::h100());
    config["variant"] = variant;
    const runtime::Job job = family().job(workload, config);
    Bytes on_gpu(job.kept_bytes + job.scratch_bytes);
    host_.resize(job.host_scratch_bytes);
    job.enqueue(*this, {{on_gpu.data()}, {on_gpu.data()}, on_gpu.data(), on_gpu.data(), host_.data()}, 1,
                nullptr);
  }

  [[nodiscard]] runtime::Gpu gpu() const override { return gpu_of(example::h100()); }
  void launch_packed(const runtime::Kernel& /*kernel*/, const runtime::Geometry& /*geometry*/,
                     void** /*arguments*/, runtime::Stream /*stream*/) override {
    steps += "launch ";
  }
  void copy(void* to, const void* /*from*/, std::size_t bytes, runtime::Stream /*stream*/) override {
    if (bytes == std::size_t{kSide} * kSide) steps += to == host_.data() ? "down " : "up ";
  }
  void zero(void* /*memory*/, std::size_t /*bytes*/, runtime::Stream /*stream*/) override {
    steps += "zero ";
  }
  void fft(const runtime::Fft& /*shape*/, void* /*data*/, runtime::Stream /*stream*/) override {
    steps += "fft ";
  }

  std::string steps;

 private:
  static constexpr int kSide = 64;
  Bytes host_;
};

TEST(EnhanceVariants, DifferInTripsAndLaunchesAsTheirNamesSay) {
  EXPECT_EQ(Traffic("round_trips", "equalize").steps, "launch down up launch up launch launch ");
  EXPECT_EQ(Traffic("resident", "equalize").steps, "launch launch launch launch ");
  EXPECT_EQ(Traffic("fused", "equalize").steps, "launch launch ");
  EXPECT_EQ(Traffic("round_trips", "gamma:2").steps, "launch down up launch ");
  EXPECT_EQ(Traffic("fused", "gamma:2").steps, "launch ");
}

}  // namespace
}  // namespace gtune::enhance
