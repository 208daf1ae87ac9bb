// Times the exported header's default chain against just copying the same frames, which are synthetic photos.
#include "kernels/histogram/synthetic.hpp"
#include "tests/benchmarks/enhance/expected.hpp"
#include "tests/benchmarks/timing.hpp"
#include "tests/export/enhance/plan.hpp"

namespace exported {
namespace {

/// In a long stream, only frames at this interval are checked.
constexpr std::size_t kCheckedEvery = 21;

struct Case {
  int width = 0;
  int height = 0;
  std::size_t count = 1;
  Memory memory = Memory::kDevice;

  [[nodiscard]] std::size_t bytes() const { return std::size_t{1} * width * height; }

  [[nodiscard]] std::vector<unsigned char> frame(std::size_t index) const {
    std::vector<unsigned char> pixels(bytes());
    gtune::histogram::SyntheticImage{gtune::histogram::Content::kPhoto, width, height, index}.fill(
        pixels.data());
    return pixels;
  }

  [[nodiscard]] HostFrames frames() const {
    HostFrames all{memory, bytes(), count};
    for (std::size_t i = 0; i < count; ++i) copy_bytes(all.in.get() + i * bytes(), frame(i).data(), bytes());
    return all;
  }

  void require_right(const HostFrames& all) const {
    std::vector<unsigned char> result(bytes());
    for (std::size_t i = 0; i < count; i += kCheckedEvery) {
      copy_bytes(result.data(), all.out.get() + i * bytes(), bytes());
      if (result != smoothed_and_equalized(frame(i), width, height))
        throw std::runtime_error{"a frame is wrong"};
    }
  }

  [[nodiscard]] std::string name(const char* where) const {
    const std::string size = std::to_string(width) + "x" + std::to_string(height);
    return "enhance/" +
           (count == 1 ? "one " + size + " frame, " : std::to_string(count) + " " + size + " frames, ") +
           where + "/";
  }
};

void add_on_gpu(const Case& of) {
  const HostFrames frames = of.frames();
  const auto batch = static_cast<std::int64_t>(of.count);
  add(of.name("on the GPU") + "gtune", TimedBy::kGpu, [=]() -> Sampler {
    const std::shared_ptr<AnyPlan> plan = make_enhance_plan(of.width, of.height, batch);
    check(plan->run(frames.in.get(), frames.out.get(), nullptr));
    of.require_right(frames);
    return plan_on_gpu(plan, batch, frames.in.get(), frames.out.get());
  });
  add(of.name("on the GPU") + "one copy", TimedBy::kGpu, [frames] {
    return on_gpu([frames](cudaStream_t stream) {
      check(cudaMemcpyAsync(frames.out.get(), frames.in.get(), frames.count * frames.bytes,
                            cudaMemcpyDeviceToDevice, stream));
    });
  });
}

void add_host_to_host(const Case& of) {
  const HostFrames frames = of.frames();
  const bool pinned = of.memory == Memory::kPinned;
  const std::string name = of.name(pinned ? "pinned" : "pageable");
  add(name + "gtune", TimedBy::kHost, [=] {
    const auto call = [frames, plan = std::shared_ptr{make_enhance_plan(of.width, of.height)}] {
      check(plan->run_host(frames.in.get(), frames.out.get(), static_cast<std::int64_t>(frames.count)));
    };
    call();
    of.require_right(frames);
    return on_host(call, frames.count);
  });
  const bool steady = pinned && of.count > 1;
  add(name + (steady ? "steady copies" : "round trip"), TimedBy::kHost,
      [=] { return bare_copies(frames, steady ? 2 : 1); });
}

}  // namespace

void add_all() {
  for (const Memory memory : {Memory::kPinned, Memory::kPageable}) {
    add_host_to_host({1920, 1080, 1, memory});
    add_host_to_host({1920, 1080, 64, memory});
  }
  add_host_to_host({1921, 1081, 1, Memory::kPinned});
  add_host_to_host({320, 240, 1, Memory::kPinned});
  add_on_gpu({1920, 1080, 1});
  add_on_gpu({1920, 1080, 16});
}

}  // namespace exported
