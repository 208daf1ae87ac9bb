#include "tests/benchmarks/smooth/peers.hpp"
#include "tests/export/memory.hpp"

#ifdef GTUNE_WITH_NPP
#include <nppi_filtering_functions.h>

#include <array>
#include <string>

#include "tests/benchmarks/npp_context.hpp"

namespace exported {
namespace {

template <class Tap>
Buffer cross_on_gpu(Tap tap) {
  const std::array<Tap, 9> taps{0, tap, 0, tap, tap, tap, 0, tap, 0};
  Buffer buffer = allocate(Memory::kDevice, sizeof taps);
  copy_bytes(buffer.get(), taps.data(), sizeof taps);
  return buffer;
}

}  // namespace

bool npp_can_do(const Shape& shape) { return shape.pixel == Pixel::kU8 || shape.pixel == Pixel::kF32; }

void npp_rounds(const Shape& shape, const PeerBuffers& buffers, cudaStream_t stream) {
  static const Buffer fifths = cross_on_gpu<Npp32f>(0.2F);
  static const Buffer ones = cross_on_gpu<Npp32s>(1);
  const NppiSize size{shape.width, shape.height};
  const int pitch = shape.width * static_cast<int>(pixel_bytes(shape.pixel));
  ping_pong(shape.rounds, buffers, [&](const void* from, void* to) {
    const NppStatus status =
        shape.pixel == Pixel::kF32
            ? nppiFilterBorder_32f_C1R_Ctx(static_cast<const Npp32f*>(from), pitch, size, {0, 0},
                                           static_cast<Npp32f*>(to), pitch, size,
                                           reinterpret_cast<const Npp32f*>(fifths.get()), {3, 3}, {1, 1},
                                           NPP_BORDER_REPLICATE, context_of(stream))
            : nppiFilterBorder_8u_C1R_Ctx(static_cast<const Npp8u*>(from), pitch, size, {0, 0},
                                          static_cast<Npp8u*>(to), pitch, size,
                                          reinterpret_cast<const Npp32s*>(ones.get()), {3, 3}, {1, 1}, 5,
                                          NPP_BORDER_REPLICATE, context_of(stream));
    if (status < NPP_SUCCESS) throw std::runtime_error{"NPP failed with status " + std::to_string(status)};
  });
}

}  // namespace exported

#else

bool exported::npp_can_do(const Shape& /*shape*/) { return false; }
void exported::npp_rounds(const Shape& /*shape*/, const PeerBuffers& /*buffers*/, cudaStream_t /*stream*/) {
  throw std::logic_error{"this benchmark was built without NPP"};
}

#endif
