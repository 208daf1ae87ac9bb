// Times the exported header against CUB, on synthetic images.
#include <vector>

#include "kernels/histogram/cpu/histogram_cpu.hpp"
#include "kernels/histogram/synthetic.hpp"
#include "tests/benchmarks/histogram/cub_peer.hpp"
#include "tests/benchmarks/timing.hpp"
#include "tests/export/histogram/plan.hpp"

namespace exported {
namespace {

using gtune::histogram::kBins;
using gtune::histogram::kTableBytes;

struct Case {
  int width = 0;
  int height = 0;
  int batch = 1;
  Content content = Content::kNoise;

  [[nodiscard]] std::size_t pixels() const { return std::size_t{1} * width * height; }
};

/// A case's images on the GPU, with their right counts.
class Images {
 public:
  explicit Images(const Case& of)
      : in{allocate(Memory::kDevice, of.pixels() * of.batch)},
        out{allocate(Memory::kDevice, std::size_t{kTableBytes} * of.batch)},
        expected_(std::size_t{kBins} * of.batch) {
    std::vector<unsigned char> image(of.pixels());
    for (std::size_t i = 0; i < expected_.size() / kBins; ++i) {
      gtune::histogram::SyntheticImage{of.content, of.width, of.height, i + 1}.fill(image.data());
      gtune::histogram::reference(image.data(), static_cast<std::int64_t>(image.size()),
                                  &expected_[i * kBins]);
      copy_bytes(in.get() + i * image.size(), image.data(), image.size());
    }
  }

  void require_right(const Enqueue& call) const {
    std::vector<std::uint32_t> counts(expected_.size(), ~0U);
    const std::size_t bytes = counts.size() * sizeof counts[0];
    copy_bytes(out.get(), counts.data(), bytes);
    call(nullptr);
    copy_bytes(counts.data(), out.get(), bytes);
    if (counts != expected_) throw std::runtime_error{"the counts are wrong"};
  }

  Buffer in;
  Buffer out;

 private:
  std::vector<std::uint32_t> expected_;
};

Sampler tuned(const Case& of, const Images& images) {
  const std::shared_ptr<AnyPlan> plan = make_histogram_plan(of.width, of.height, of.batch, of.content);
  images.require_right(
      [&](cudaStream_t stream) { check(plan->run(images.in.get(), images.out.get(), stream)); });
  return plan_on_gpu(plan, of.batch, images.in.get(), images.out.get());
}

/// CUB has no batched histogram, so it takes a call for each image.
Sampler by_cub(const Case& of, const Images& images) {
  const auto pixels = static_cast<int>(of.pixels());
  std::size_t needed = 0;
  check(cub_histogram(nullptr, needed, nullptr, pixels, nullptr, nullptr));
  const auto call = [=, in = images.in, out = images.out,
                     scratch = allocate(Memory::kDevice, needed)](cudaStream_t stream) {
    std::size_t bytes = needed;
    for (std::int64_t i = 0; i < of.batch; ++i)
      check(cub_histogram(scratch.get(), bytes, in.get() + i * pixels, pixels, out.get() + i * kTableBytes,
                          stream));
  };
  images.require_right(call);
  return on_gpu(call);
}

void add_case(const char* data, const Case& of) {
  const std::string name = "histogram/" + (of.batch > 1 ? std::to_string(of.batch) + " of " : "") +
                           std::to_string(of.width) + "x" + std::to_string(of.height) + ", " + data + "/";
  const auto images = [of, made = std::make_shared<std::unique_ptr<Images>>()]() -> const Images& {
    if (!*made) *made = std::make_unique<Images>(of);
    return **made;
  };
  add(name + "gtune", TimedBy::kGpu, [=] { return tuned(of, images()); });
  add(name + "CUB", TimedBy::kGpu, [=] { return by_cub(of, images()); });
}

}  // namespace

void add_all() {
  for (const auto& [data, content] : {std::pair{"noise", Content::kNoise},
                                      {"flat", Content::kFlat},
                                      {"synthetic photo", Content::kPhoto}}) {
    add_case(data, {1920, 1080, 1, content});
    add_case(data, {16384, 16384, 1, content});
  }
  add_case("synthetic photo", {1920, 1080, 16, Content::kPhoto});
  add_case("noise, untuned", {1921, 1081});
  add_case("noise, untuned", {64, 64});
}

}  // namespace exported
