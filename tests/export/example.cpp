#include "tests/export/example.hpp"

namespace exported {

using gtune::Bytes;

Example::Example(const gtune::Family& family, const gtune::Workload& workload, std::uint64_t seed)
    : Example{family, workload,
              inputs_of(family.signature(workload), family.task(workload).patterns.back(), workload.batch,
                        seed)} {}

Example::Example(const gtune::Family& family, const gtune::Workload& workload, std::vector<Bytes> inputs)
    : workload_{workload}, dataset_{with_answers(family, workload, std::move(inputs))} {}

testing::AssertionResult Example::is_in(const std::byte* output) const {
  const Bytes& expected = dataset_.expected.front();
  Bytes actual(expected.size());
  copy_bytes(actual.data(), output, actual.size());
  const gtune::probes::Comparison comparison = compare(actual, dataset_, 0);
  if (comparison.mismatches == 0) return testing::AssertionSuccess();
  const gtune::ElementType type = dataset_.signature.outputs.front().type;
  const std::size_t i = comparison.last_mismatch;
  return testing::AssertionFailure() << to_text(workload_) << ": element " << i << " is "
                                     << element_at(actual.data(), type, i) << ", not "
                                     << element_at(expected.data(), type, i);
}

void Example::expect_from(AnyPlan& plan, Memory memory, std::size_t offset) const {
  SCOPED_TRACE("memory " + std::to_string(static_cast<int>(memory)));
  std::vector<Buffer> owners;
  const auto holding = [&](const Bytes& bytes, gtune::ElementType type) {
    const std::size_t skipped = offset * element_bytes(type);
    std::byte* start = owners.emplace_back(allocate(memory, bytes.size() + skipped)).get() + skipped;
    copy_bytes(start, bytes.data(), bytes.size());
    return start;
  };
  const auto& specs = dataset_.signature.inputs;
  const Inputs in{holding(input(), specs[0].type),
                  specs.size() > 1 ? holding(dataset_.inputs[1], specs[1].type) : nullptr};
  const Bytes poison(dataset_.expected.front().size(), std::byte{0xff});
  std::byte* out = holding(poison, dataset_.signature.outputs.front().type);
  for (int call = 0; call < 2; ++call) {
    copy_bytes(out, poison.data(), poison.size());
    ASSERT_EQ(
        memory == Memory::kDevice ? plan.run(in, out, nullptr) : plan.run_host(in, out, workload_.batch),
        cudaSuccess);
    EXPECT_TRUE(is_in(out));
  }
}

void WithGpu::SetUp() {
  int gpus = 0;
  if (cudaGetDeviceCount(&gpus) != cudaSuccess || gpus == 0) GTEST_SKIP() << "there is no CUDA GPU";
}

}  // namespace exported
