#include "tests/benchmarks/conv/npp_peer.hpp"

#ifdef GTUNE_WITH_NPP
#include <nppi_filtering_functions.h>

#include "tests/benchmarks/npp_context.hpp"

namespace exported {
namespace {

std::shared_ptr<Npp32f> on_gpu(const std::vector<Npp32f>& taps) {
  const Buffer buffer = allocate(Memory::kDevice, taps.size() * sizeof(Npp32f));
  copy_bytes(buffer.get(), taps.data(), taps.size() * sizeof(Npp32f));
  return std::reinterpret_pointer_cast<Npp32f>(buffer);
}

void require_success(NppStatus status) {
  if (status < NPP_SUCCESS) throw std::runtime_error{"NPP failed with status " + std::to_string(status)};
}

}  // namespace

bool npp_can_do(const Shape& shape) { return shape.pixel == Pixel::kU8 || shape.pixel == Pixel::kF32; }

Enqueue npp_filter(const Shape& shape, const void* in, void* out) {
  const auto taps = on_gpu(std::vector<Npp32f>(shape.filter.taps.begin(), shape.filter.taps.end()));
  const NppiSize size{shape.width, shape.height};
  const NppiSize sides{shape.filter.width, shape.filter.height};
  const NppiPoint anchor{sides.width / 2, sides.height / 2};
  const int pitch = static_cast<int>(frame_bytes(shape) / shape.height);
  return [=, is_f32 = shape.pixel == Pixel::kF32](cudaStream_t stream) {
    require_success(
        is_f32 ? nppiFilterBorder_32f_C1R_Ctx(static_cast<const Npp32f*>(in), pitch, size, {0, 0},
                                              static_cast<Npp32f*>(out), pitch, size, taps.get(), sides,
                                              anchor, NPP_BORDER_REPLICATE, context_of(stream))
               : nppiFilterBorder32f_8u_C1R_Ctx(static_cast<const Npp8u*>(in), pitch, size, {0, 0},
                                                static_cast<Npp8u*>(out), pitch, size, taps.get(), sides,
                                                anchor, NPP_BORDER_REPLICATE, context_of(stream)));
  };
}

Enqueue npp_two_passes(const Shape& shape, const void* in, void* out) {
  const int side = shape.filter.width;
  std::vector<Npp32f> factor(side);
  for (int i = 0; i < side * side; ++i) factor[i % side] += static_cast<Npp32f>(shape.filter.taps[i]);
  const auto taps = on_gpu(factor);
  const auto between = std::reinterpret_pointer_cast<Npp32f>(allocate(Memory::kDevice, frame_bytes(shape)));
  const NppiSize size{shape.width, shape.height};
  const int pitch = static_cast<int>(frame_bytes(shape) / shape.height);
  return [=](cudaStream_t stream) {
    require_success(nppiFilterRowBorder_32f_C1R_Ctx(static_cast<const Npp32f*>(in), pitch, size, {0, 0},
                                                    between.get(), pitch, size, taps.get(), side, side / 2,
                                                    NPP_BORDER_REPLICATE, context_of(stream)));
    require_success(nppiFilterColumnBorder_32f_C1R_Ctx(
        between.get(), pitch, size, {0, 0}, static_cast<Npp32f*>(out), pitch, size, taps.get(), side,
        side / 2, NPP_BORDER_REPLICATE, context_of(stream)));
  };
}

}  // namespace exported

#else

namespace exported {

bool npp_can_do(const Shape& /*shape*/) { return false; }
Enqueue npp_filter(const Shape& /*shape*/, const void* /*in*/, void* /*out*/) {
  throw std::logic_error{"this benchmark was built without NPP"};
}
Enqueue npp_two_passes(const Shape& shape, const void* in, void* out) { return npp_filter(shape, in, out); }

}  // namespace exported

#endif
