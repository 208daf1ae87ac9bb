// Which kernels and launches are captured, and how they are named.
#include <gmock/gmock.h>

#include "common/errors.hpp"
#include "profiler/capture/code/cubin_symbols.hpp"
#include "tuner/frontends/spec/capture/cpp_names.hpp"
#include "tuner/frontends/spec/capture/heavy_kernels.hpp"

namespace gtune::spec::capture {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

struct Timed {
  std::string kernel;
  std::int64_t blocks;
  std::int64_t duration_ns;
};

Trace trace_of(const std::vector<Timed>& launches) {
  Trace trace{.lanes = {{.gpu = 0}}, .gpus = {{}}};
  for (std::uint32_t i = 0; const auto& [kernel, blocks, duration_ns] : launches) {
    trace.labels.push_back({Activity::kKernel, kernel, LaunchShape{.grid = {blocks, 1, 1}}});
    trace.events.push_back({.end_ns = duration_ns, .label = i, .correlation = i + 1});
    ++i;
  }
  return trace;
}

std::vector<std::string> names_of(const std::vector<HeavyKernel>& kernels) {
  std::vector<std::string> names;
  std::ranges::transform(kernels, std::back_inserter(names), &HeavyKernel::name);
  return names;
}

TEST(HeavyKernels, CoverNineTenthsOfTheTimeAndCountChildrenWithTheirParent) {
  const Trace trace =
      trace_of({{"light()", 1, 8}, {"second()", 1, 32}, {"parent()", 1, 1}, {"children of parent()", 1, 59}});
  EXPECT_THAT(names_of(heavy_kernels(trace, {})), ElementsAre("parent()", "second()"));
}

TEST(HeavyKernels, ANameChoosesEveryInstantiationHoweverLight) {
  const Trace trace = trace_of({{"void a::k<1>(int)", 1, 1}, {"void a::k<2>(int)", 1, 2}, {"heavy", 1, 900}});
  EXPECT_THAT(names_of(heavy_kernels(trace, {"k"})), ElementsAre("void a::k<2>(int)", "void a::k<1>(int)"));
  EXPECT_THAT(names_of(heavy_kernels(trace, {"a::k<1>"})), ElementsAre("void a::k<1>(int)"));
  EXPECT_THAT([&] { heavy_kernels(trace, {"heavi"}); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("the nearest is 'heavy'")));
}

TEST(HeavyKernels, TheTypicalLaunchIsWhereTheTimeGoesAndIsCountedAmongItsOwnShape) {
  const Trace trace = trace_of(
      {{"k", 1, 1}, {"k", 1, 1}, {"k", 64, 90}, {"k", 1, 1}, {"k", 1, 1}, {"k", 64, 100}, {"k", 64, 110}});
  const auto launch = [](std::int64_t blocks, std::int64_t ordinal, double duration_us) {
    return FieldsAre(FieldsAre("k", ElementsAre(blocks, 1, 1), testing::_, ordinal), duration_us);
  };
  EXPECT_THAT(heavy_kernels(trace, {}).at(0).launches,
              ElementsAre(launch(64, 1, 0.1), launch(64, 0, 0.09), launch(1, 0, 0.001)));
}

TEST(KernelNames, LoseWhatOnlyTheCompilerWrites) {
  EXPECT_THAT(parts_of_kernel("void (anonymous namespace)::a::k<float, (Mode)1>(float (*) [4], int)"),
              FieldsAre("a::k<float, (Mode)1>", "float (*) [4], int", "k"));
  EXPECT_THAT(parts_of_kernel("plain"), FieldsAre("plain", "", "plain"));
  EXPECT_EQ(plain_name("_INTERNAL_4f1c_7_main_cu_9::tables::weights"), "tables::weights");
}

TEST(CubinSymbols, AreEmptyForAFileThatIsCutOff) {
  for (std::size_t bytes = 4; bytes < 200; ++bytes)
    EXPECT_THAT(symbols_of_cubin(std::string{"\177ELF"}.append(bytes - 4, '\xff')), testing::IsEmpty());
}

}  // namespace
}  // namespace gtune::spec::capture
