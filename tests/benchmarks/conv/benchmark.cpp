// Times the exported header against NPP, with replicated borders. tune.sh tunes these workloads, except those
// whose name says "untuned".
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <random>

#include "tests/benchmarks/conv/npp_peer.hpp"

namespace exported {
namespace {

/// Random taps of full rank that sum to 1.
Filter random_filter(int side) {
  std::minstd_rand random;
  Filter filter{side, side, std::vector<double>(static_cast<std::size_t>(side) * side)};
  for (double& tap : filter.taps) tap = std::uniform_real_distribution{0.25, 1.25}(random);
  const double total = std::accumulate(filter.taps.begin(), filter.taps.end(), 0.0);
  for (double& tap : filter.taps) tap /= total;
  return filter;
}

/// Calls `visit` with a value of the shape's pixel type.
template <class Visit>
void with_pixel_type(const Shape& shape, const Visit& visit) {
  if (shape.pixel == Pixel::kF64) return visit(double{});
  if (shape.pixel == Pixel::kF32) return visit(float{});
  visit(static_cast<unsigned char>(0));
}

/// Noise from 0 to 255 on the GPU and room for its result, shared by all that are timed on it.
struct Frame {
  std::vector<unsigned char> noise;
  Buffer in;
  Buffer out;
};

const Frame& frame_for(const Shape& shape) {
  static std::map<std::pair<Pixel, std::size_t>, Frame> made;
  const std::size_t bytes = frame_bytes(shape);
  Frame& frame = made[{shape.pixel, bytes}];
  if (frame.in) return frame;
  frame = {std::vector<unsigned char>(static_cast<std::size_t>(shape.width) * shape.height),
           allocate(Memory::kDevice, bytes), allocate(Memory::kDevice, bytes)};
  std::generate(frame.noise.begin(), frame.noise.end(), std::minstd_rand{});
  with_pixel_type(shape, [&](auto zero) {
    const std::vector<decltype(zero)> pixels(frame.noise.begin(), frame.noise.end());
    copy_bytes(frame.in.get(), pixels.data(), bytes);
  });
  return frame;
}

double by_definition(const Shape& shape, const Frame& frame, int y, int x) {
  const Filter& filter = shape.filter;
  double sum = 0;
  for (int i = 0; i < filter.height; ++i) {
    const std::size_t row = std::clamp(y + filter.height / 2 - i, 0, shape.height - 1);
    for (int j = 0; j < filter.width; ++j) {
      sum += filter.taps[i * filter.width + j] *
             frame.noise[row * shape.width + std::clamp(x + filter.width / 2 - j, 0, shape.width - 1)];
    }
  }
  return sum;
}

/// Checks the first, a middle and the last row and column, because the time of a wrong result means nothing.
void require_right(const Shape& shape, const Frame& frame) {
  with_pixel_type(shape, [&](auto zero) {
    std::vector<decltype(zero)> result(frame.noise.size());
    copy_bytes(result.data(), frame.out.get(), frame_bytes(shape));
    const auto require = [&](int y, int x) {
      const double gap =
          result[static_cast<std::size_t>(y) * shape.width + x] - by_definition(shape, frame, y, x);
      if (!(std::abs(gap) < (shape.pixel == Pixel::kU8 ? 0.505 : 0.005)))
        throw std::runtime_error{"the result is wrong"};
    };
    for (const int half : {0, 1, 2}) {
      for (int x = 0; x < shape.width; ++x) require((shape.height - 1) * half / 2, x);
      for (int y = 0; y < shape.height; ++y) require(y, (shape.width - 1) * half / 2);
    }
  });
}

Sampler tuned_kernel(const Shape& shape, const Cufft* cufft) {
  const std::shared_ptr<AnyPlan> plan = make_plan(shape, cufft);
  const Frame& frame = frame_for(shape);
  check(cudaMemset(frame.out.get(), 0xff, frame_bytes(shape)));
  check(plan->run(frame.in.get(), frame.out.get(), nullptr));
  require_right(shape, frame);
  return plan_on_gpu(plan, 1, frame.in.get(), frame.out.get());
}

Enqueue one_copy(const Shape& shape, const void* in, void* out) {
  return [in, out, bytes = frame_bytes(shape)](cudaStream_t stream) {
    check(cudaMemcpyAsync(out, in, bytes, cudaMemcpyDeviceToDevice, stream));
  };
}

void add_peer(const std::string& name, const Shape& shape, decltype(one_copy)* peer) {
  add(name, TimedBy::kGpu, [shape, peer] {
    const Frame& frame = frame_for(shape);
    return on_gpu(peer(shape, frame.in.get(), frame.out.get()));
  });
}

/// Returns the prefix of the benchmarks' names.
std::string add_case(Shape shape, const std::string& filter) {
  constexpr const char* kTypes[] = {"u8", "f16", "f32", "f64"};
  shape.border = Border::kReplicate;
  std::string name = std::string{"conv/"} + kTypes[static_cast<int>(shape.pixel)] + " " +
                     std::to_string(shape.width) + "x" + std::to_string(shape.height) + ", " + filter + "/";
  add(name + "gtune", TimedBy::kGpu, [shape] { return tuned_kernel(shape, nullptr); });
#ifdef GTUNE_WITH_CUFFT
  if (shape.filter.width >= 31)
    add(name + "gtune with cuFFT", TimedBy::kGpu, [shape] { return tuned_kernel(shape, linked_cufft()); });
#endif
  if (npp_can_do(shape)) add_peer(name + "NPP", shape, npp_filter);
  if (shape.filter.width <= 7) add_peer(name + "one copy", shape, one_copy);
  return name;
}

void add_random(Pixel pixel, int width, int height, int side, const std::string& remark = "") {
  add_case({pixel, width, height, random_filter(side)},
           std::to_string(side) + "x" + std::to_string(side) + remark);
}

}  // namespace

void add_all() {
  for (const int side : {3, 7, 15, 31}) {
    add_random(Pixel::kF32, 4096, 4096, side);
    for (const Pixel pixel : {Pixel::kU8, Pixel::kF32}) add_random(pixel, 1920, 1080, side);
  }
  add_random(Pixel::kF32, 1920, 1080, 63);
  add_random(Pixel::kF64, 1920, 1080, 7);
  for (const int side : {3, 7}) add_random(Pixel::kF32, 1921, 1081, side, " untuned");
  for (const int side : {4, 5, 21}) add_random(Pixel::kF32, 1920, 1080, side, " untuned");

  const Shape blur{Pixel::kF32, 1920, 1080, gaussian(2)};
  const std::string name = add_case(blur, "gaussian:2");
  if (npp_can_do(blur)) add_peer(name + "NPP in two passes", blur, npp_two_passes);
}

}  // namespace exported
