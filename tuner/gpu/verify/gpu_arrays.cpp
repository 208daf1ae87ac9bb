#include "tuner/gpu/verify/gpu_arrays.hpp"

#include <algorithm>
#include <bit>

#include "kernels/common/portable.hpp"

namespace gtune {
namespace {

constexpr unsigned kBlockThreads = 256;

/// The inverse of probes::ordered_bits. The bits stay 0 if there was no finite value.
double from_ordered_bits(unsigned long long bits) {
  constexpr unsigned long long kSign = 1ULL << 63U;
  return bits == 0 ? 0 : std::bit_cast<double>((bits & kSign) != 0 ? bits & ~kSign : ~bits);
}

}  // namespace

double epsilon_of(ElementType type) {
  if (type == ElementType::kF64) return 0x1p-52;
  return type == ElementType::kF16 ? 0x1p-10 : type == ElementType::kBF16 ? 0x1p-7 : 0x1p-23;
}

GpuArray GpuArray::slice(std::size_t first, std::size_t length) const {
  if (!memory) return {nullptr, type, length};
  return {{memory, memory.get() + first * element_bytes(type)}, type, length};
}

GpuArrays::GpuArrays(runtime::CudaBackend& probes, cudaStream_t stream)
    : probes_{probes}, stream_{stream}, result_{gpu_memory(kResultBytes)} {}

GpuArray GpuArrays::make(ElementType type, std::size_t count) {
  GpuArray array{nullptr, type, count};
  check(pool_.take(array.memory, count * element_bytes(type)), "allocating for verification");
  return array;
}

GpuArray GpuArrays::copy_of(std::span<const std::byte> bytes, ElementType type) {
  GpuArray array = make(type, bytes.size() / element_bytes(type));
  copy(array.memory.get(), bytes);
  return array;
}

void GpuArrays::copy(std::byte* to, std::span<const std::byte> from) const {
  check(cudaMemcpyAsync(to, from.data(), from.size(), cudaMemcpyDefault, stream_), "copying test data");
}

void GpuArrays::fill(std::span<std::byte> memory, std::byte value) const {
  check(cudaMemsetAsync(memory.data(), static_cast<int>(value), memory.size(), stream_), "filling memory");
}

Bytes GpuArrays::download(std::span<const std::byte> bytes) const {
  Bytes seen(bytes.size());
  copy(seen.data(), bytes);
  wait();
  return seen;
}

double GpuArrays::value_at(const std::byte* data, ElementType type, std::size_t index) const {
  const std::size_t size = element_bytes(type);
  return element_at(download({data + index * size, size}).data(), type, 0);
}

bool GpuArrays::holds_only(std::span<const std::byte> memory, std::byte value) const {
  return std::ranges::count(download(memory), value) == std::ssize(memory);
}

bool GpuArrays::guards_hold(std::span<std::byte> buffer, std::byte value) const {
  return std::ranges::all_of(guards_of(buffer), [&](auto guard) { return holds_only(guard, value); });
}

void GpuArrays::wait() const { check(cudaStreamSynchronize(stream_), "verifying"); }

cudaError_t GpuArrays::enqueue_restore(std::byte* to, std::span<const std::byte> from,
                                       cudaStream_t stream) const {
  constexpr std::size_t kBytesPerBlock = std::size_t{kBlockThreads} * 16;
  const auto blocks =
      static_cast<unsigned>(std::min<std::size_t>(divide_up(from.size(), kBytesPerBlock), 1U << 20U));
  probes_.launch(probes::restore_kernel(), {{blocks}, {kBlockThreads}}, stream, from.data(), to, from.size());
  return probes_.take_status();
}

runtime::Geometry GpuArrays::geometry_for(std::size_t items) const {
  const auto most_blocks = static_cast<std::size_t>(probes_.gpu().multiprocessors) * 4;
  return {{static_cast<unsigned>(std::clamp<std::size_t>(items / kBlockThreads, 1, most_blocks))},
          {kBlockThreads}};
}

Survey GpuArrays::survey(const GpuChange& change) const {
  const ElementType type = change.after.type;
  // Near the end of a type's precision, every value is an integer.
  const double largest_integer = 1 / (16 * epsilon_of(type));
  const auto found = gather<probes::Survey>(probes::VerificationProbe::kSurvey, change.after.count,
                                            change.for_probes(), largest_integer);
  return {found.non_finite,
          found.changed,
          found.changed_end,
          is_integer(type) || found.fractions == 0,
          -from_ordered_bits(found.negated_lowest_bits),
          from_ordered_bits(found.highest_bits)};
}

}  // namespace gtune
