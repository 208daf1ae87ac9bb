// Times the exported header against CUB. torch_peer.py times PyTorch on the same cases.
#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "tests/benchmarks/reduce/cub_peer.hpp"

namespace exported {
namespace {

/// The last three cases were not tuned, and their images are not aligned to vectors.
constexpr std::array kCases{
    Reduction{Pixel::kF32, Op::kSum, 16384, 16384, 1}, Reduction{Pixel::kF32, Op::kSum, 1920, 1080, 1},
    Reduction{Pixel::kF32, Op::kSum, 1920, 1080, 16},  Reduction{Pixel::kF32, Op::kSum, 4096, 1, 1024},
    Reduction{Pixel::kF32, Op::kSum, 64, 1, 1 << 20},  Reduction{Pixel::kF32, Op::kMax, 1920, 1080, 1},
    Reduction{Pixel::kF32, Op::kSum, 1921, 1081, 16},  Reduction{Pixel::kF32, Op::kSum, 67, 1, 1 << 20},
    Reduction{Pixel::kF32, Op::kSum, 3, 1, 1 << 20}};
constexpr std::size_t kMostPixels = std::size_t{1} << 28U;
constexpr std::size_t kMostResults = std::size_t{1} << 20U;

std::string name_of(const Reduction& of) {
  return std::string{"reduce/f32 "} + (of.op == Op::kMax ? "max" : "sum") + ", " + std::to_string(of.batch) +
         " of " + std::to_string(of.width) + "x" + std::to_string(of.height);
}

/// Odd numbers from -15 to 15, whose sums are exact in any order. Every case takes its images from the start.
class Numbers {
 public:
  Numbers() {
    const Buffer noise = random_bytes(Memory::kPageable, kMostPixels);
    for (std::size_t i = 0; i < kMostPixels; ++i)
      pixels_[i] = static_cast<float>(static_cast<int>(noise.get()[i]) % 16 * 2 - 15);
    pixels_[1920 * 1080 - 1] = 99;  // So that a frame's maximum needs its last pixel.
    copy_bytes(in_.get(), pixels_.data(), kMostPixels * sizeof(float));
  }

  [[nodiscard]] const float* in() const { return reinterpret_cast<const float*>(in_.get()); }
  [[nodiscard]] float* out() const { return reinterpret_cast<float*>(out_.get()); }

  void require_right(const Reduction& of, const Enqueue& call) const {
    std::vector<float> results(static_cast<std::size_t>(of.batch));
    check(cudaMemset(out(), 0xff, results.size() * sizeof(float)));
    call(nullptr);
    copy_bytes(results.data(), out(), results.size() * sizeof(float));
    const float* image = pixels_.data();
    for (const float result : results) {
      const float* end = image + of.length();
      if (result != (of.op == Op::kMax ? *std::max_element(image, end) : std::reduce(image, end, 0.0)))
        throw std::runtime_error{name_of(of) + ": a result is wrong"};
      image = end;
    }
  }

 private:
  std::vector<float> pixels_ = std::vector<float>(kMostPixels);
  Buffer in_ = allocate(Memory::kDevice, kMostPixels * sizeof(float));
  Buffer out_ = allocate(Memory::kDevice, kMostResults * sizeof(float));
};

}  // namespace

void add_all() {
  const auto numbers = std::make_shared<Numbers>();
  for (const Reduction& of : kCases) {
    add(name_of(of) + "/gtune", TimedBy::kGpu, [=] {
      const std::shared_ptr<AnyPlan> plan = make_plan(of);
      numbers->require_right(
          of, [&](cudaStream_t stream) { check(plan->run(numbers->in(), numbers->out(), stream)); });
      return plan_on_gpu(plan, of.batch, numbers->in(), numbers->out());
    });
    const auto add_peer = [&](const char* peer, const Enqueue& call) {
      if (!call) return;
      add(name_of(of) + "/" + peer, TimedBy::kGpu, [=] {
        numbers->require_right(of, call);
        return on_gpu(call);
      });
    };
    add_peer("CUB", cub_reduction(of, numbers->in(), numbers->out()));
    if (of.batch > 1) add_peer("CUB fixed size", cub_fixed_size_sums(of, numbers->in(), numbers->out()));
  }
}

}  // namespace exported
