// What the tuner expects of every family.
#include "tests/families/test_families.hpp"

#include <gtest/gtest.h>

#include "kernels/runtime/dry_backend.hpp"
#include "tests/kernels/devices.hpp"
#include "tests/kernels/harness/run_job.hpp"

namespace gtune::harness {
namespace {

class EveryFamily : public testing::TestWithParam<std::string> {
 protected:
  [[nodiscard]] std::vector<Workload> workloads() const {
    std::vector<Workload> all;
    for (const ElementType precision : family_.description().precisions) {
      Workload& workload = all.emplace_back(Workload{family_.name(), {48, 20}, precision, 2});
      for (const Setting& setting : family_.description().settings) {
        if (setting.only_for.value_or(precision) == precision)
          workload.settings[setting.name] = setting.default_value;
      }
    }
    return all;
  }

  const Families families_ = test_families();
  const Family& family_ = find_family(families_, GetParam());
};

std::vector<std::string> family_names() {
  std::vector<std::string> all;
  for (const Family* family : test_families()) all.push_back(family->name());
  return all;
}
INSTANTIATE_TEST_SUITE_P(Families, EveryFamily, testing::ValuesIn(family_names()),
                         [](const auto& each) { return each.param; });

std::vector<std::size_t> sizes_of(const std::vector<BufferSpec>& buffers) {
  std::vector<std::size_t> sizes(buffers.size());
  std::ranges::transform(buffers, sizes.begin(), &BufferSpec::bytes);
  return sizes;
}

TEST_P(EveryFamily, HasJobsThatAgreeWithItsSignatureAndSources) {
  for (const Workload& workload : workloads()) {
    for (const Config& config :
         {family_.baseline(example::h100()), family_.default_config(workload, example::h100())}) {
      const runtime::Job job = family_.job(workload, config);
      EXPECT_EQ(job.input_bytes, sizes_of(family_.signature(workload).inputs));
      EXPECT_EQ(job.output_bytes, sizes_of(family_.signature(workload).outputs));
      for (const runtime::Kernel& kernel : needs_of(job, gpu_of(example::h100())).kernels) {
        EXPECT_NE(family_.sources().flatten({kernel.file}).find("__global__"), std::string::npos);
      }
    }
  }
}

TEST_P(EveryFamily, EmbedsItsHostFilesAndAllThatTheyInclude) {
  EXPECT_NE(family_.sources().flatten(family_.description().gpu_files), "");
  EXPECT_NE(family_.sources().flatten(family_.description().cpu_files), "");
}

TEST_P(EveryFamily, HasACpuBaselineThatMatchesTheReference) {
  for (const Workload& workload : workloads()) {
    const Batch inputs = random_inputs(family_, workload);
    const Batch outputs = run_cpu_job(family_, workload, family_.baseline(example::cpu()), inputs);
    EXPECT_TRUE(matches_reference(family_, workload, inputs, outputs));
  }
}

}  // namespace
}  // namespace gtune::harness
