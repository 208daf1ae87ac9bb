#include "tests/kernels/harness/host_backend.hpp"

#include <complex>
#include <cstring>
#include <numbers>
#include <vector>

#include "tests/kernels/harness/device_buffer.hpp"
#include "tests/kernels/harness/registry.hpp"

namespace gtune::harness {
namespace {

std::size_t volume(const runtime::Extent& extent) { return std::size_t{extent.x} * extent.y * extent.z; }

void require_within(const std::string& what, std::size_t value, std::size_t least, std::size_t most) {
  if (value >= least && value <= most) return;
  throw LaunchError{what + " is " + std::to_string(value) + ", outside " + std::to_string(least) + ".." +
                    std::to_string(most)};
}

void check_limits(const runtime::Geometry& geometry, const runtime::Gpu& gpu) {
  require_within("threads per block", volume(geometry.block), 1, 1024);
  require_within("block.z", geometry.block.z, 1, 64);
  require_within("grid.x", geometry.grid.x, 1, 0x7fffffff);
  require_within("grid.y", geometry.grid.y, 1, 65535);
  require_within("grid.z", geometry.grid.z, 1, 65535);
  require_within("shared memory", geometry.shared_bytes, 0, gpu.shared_bytes_per_block);
}

/// The discrete Fourier transform by its definition, of `count` values that lie `stride` apart.
template <class Real>
void transform_line(std::complex<Real>* line, std::size_t count, std::size_t stride, double sign) {
  std::vector<std::complex<double>> roots(count);
  for (std::size_t k = 0; k < count; ++k)
    roots[k] =
        std::polar(1.0, sign * 2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(count));
  std::vector<std::complex<double>> bins(count);
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t n = 0; n < count; ++n)
      bins[k] += std::complex<double>{line[n * stride]} * roots[k * n % count];
  }
  for (std::size_t k = 0; k < count; ++k) line[k * stride] = std::complex<Real>{bins[k]};
}

template <class Real>
void transform(const runtime::Fft& shape, std::complex<Real>* array) {
  const auto width = static_cast<std::size_t>(shape.width);
  const auto height = static_cast<std::size_t>(shape.height);
  const double sign = shape.inverse ? 1 : -1;
  for (int item = 0; item < shape.batch; ++item, array += width * height) {
    for (std::size_t y = 0; y < height; ++y) transform_line(array + y * width, width, 1, sign);
    for (std::size_t x = 0; x < width; ++x) transform_line(array + x, height, width, sign);
  }
}

}  // namespace

void HostBackend::launch_packed(const runtime::Kernel& kernel, const runtime::Geometry& geometry,
                                void** arguments, runtime::Stream /*stream*/) {
  try {
    check_limits(geometry, options_.gpu);
    run_grid(find_kernel(kernel.expression)(arguments), geometry);
  } catch (const LaunchError& error) {
    throw LaunchError{kernel.expression + ": " + error.what()};
  }
}

void HostBackend::run_grid(const std::function<void()>& kernel, const runtime::Geometry& geometry) {
  const runtime::Extent& grid = geometry.grid;
  gridDim = {grid.x, grid.y, grid.z};
  blockDim = {geometry.block.x, geometry.block.y, geometry.block.z};
  std::vector blocks{volume(grid) - 1};
  if (!options_.last_block_only) {
    blocks.resize(volume(grid));
    turns_.deal(blocks);
  }
  DeviceBuffer shared{geometry.shared_bytes};
  for (const std::size_t block : blocks) {
    blockIdx = {static_cast<unsigned>(block % grid.x), static_cast<unsigned>(block / grid.x % grid.y),
                static_cast<unsigned>(block / grid.x / grid.y)};
    shared.poison();
    // ASan lets the first byte of an empty allocation pass, but not a null pointer.
    run_block(kernel, geometry.block, geometry.shared_bytes > 0 ? shared.data() : nullptr, turns_);
  }
}

void HostBackend::copy(void* to, const void* from, std::size_t bytes, runtime::Stream /*stream*/) {
  std::memcpy(to, from, bytes);
}

void HostBackend::zero(void* memory, std::size_t bytes, runtime::Stream /*stream*/) {
  std::memset(memory, 0, bytes);
}

void HostBackend::fft(const runtime::Fft& shape, void* data, runtime::Stream /*stream*/) {
  if (shape.in_doubles) return transform(shape, static_cast<std::complex<double>*>(data));
  transform(shape, static_cast<std::complex<float>*>(data));
}

}  // namespace gtune::harness
