#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <vector>

#include "tests/benchmarks/reduce/cub_peer.hpp"

namespace exported {
namespace {

/// CUB's first call, without memory, only says how much it needs.
template <class Call>
Enqueue with_temporary(const Call& call) {
  std::size_t needed = 0;
  check(call(nullptr, needed, nullptr));
  return [call, needed, temporary = allocate(Memory::kDevice, needed)](cudaStream_t stream) {
    std::size_t bytes = needed;
    check(call(temporary.get(), bytes, stream));
  };
}

Buffer offsets_of(const Reduction& reduction) {
  std::vector<int> offsets;
  for (std::int64_t i = 0; i <= reduction.batch; ++i)
    offsets.push_back(static_cast<int>(i * reduction.length()));
  Buffer on_gpu = allocate(Memory::kDevice, offsets.size() * sizeof(int));
  copy_bytes(on_gpu.get(), offsets.data(), offsets.size() * sizeof(int));
  return on_gpu;
}

}  // namespace

Enqueue cub_reduction(const Reduction& reduction, const float* in, float* out) {
  if (reduction.batch == 1) {
    return with_temporary([=](void* temporary, std::size_t& bytes, cudaStream_t stream) {
      const auto length = static_cast<int>(reduction.length());
      return reduction.op == Op::kMax ? cub::DeviceReduce::Max(temporary, bytes, in, out, length, stream)
                                      : cub::DeviceReduce::Sum(temporary, bytes, in, out, length, stream);
    });
  }
  return with_temporary(
      [=, offsets = offsets_of(reduction)](void* temporary, std::size_t& bytes, cudaStream_t stream) {
        const auto* starts = reinterpret_cast<const int*>(offsets.get());
        return cub::DeviceSegmentedReduce::Sum(temporary, bytes, in, out, static_cast<int>(reduction.batch),
                                               starts, starts + 1, stream);
      });
}

#if CUB_VERSION >= 300100
Enqueue cub_fixed_size_sums(const Reduction& reduction, const float* in, float* out) {
  return with_temporary([=](void* temporary, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSegmentedReduce::Sum(temporary, bytes, in, out, reduction.batch,
                                           static_cast<int>(reduction.length()), stream);
  });
}
#else
Enqueue cub_fixed_size_sums(const Reduction& /*reduction*/, const float* /*in*/, float* /*out*/) {
  return {};
}
#endif

}  // namespace exported
