// Times the exported header against a baseline kernel and, end to end, against a simple CPU loop.
#include <cstring>
#include <vector>

#include "tests/benchmarks/add/plain_peers.hpp"
#include "tests/benchmarks/timing.hpp"

namespace exported {
namespace {

struct Frame {
  Pixel pixel;
  int width;
  int height;

  [[nodiscard]] unsigned pixels() const { return static_cast<unsigned>(width * height); }
  [[nodiscard]] std::size_t bytes() const { return pixels() * (pixel == Pixel::kU8 ? 1 : sizeof(float)); }
  [[nodiscard]] std::string name() const {
    return (pixel == Pixel::kU8 ? "add/u8 " : "add/f32 ") + std::to_string(width) + "x" +
           std::to_string(height);
  }
};

/// Random bytes would make NaNs and subnormals, which can slow a CPU down.
Buffer noise(const Frame& frame, std::uint64_t seed) {
  if (frame.pixel == Pixel::kU8) return random_bytes(Memory::kPageable, frame.bytes(), seed);
  const Buffer levels = random_bytes(Memory::kPageable, frame.pixels(), seed);
  Buffer reals = allocate(Memory::kPageable, frame.bytes());
  for (unsigned i = 0; i < frame.pixels(); ++i)
    reinterpret_cast<float*>(reals.get())[i] = static_cast<float>(levels.get()[i]) / 255;
  return reals;
}

class Operands {
 public:
  Operands(const Frame& frame, Memory memory) : frame_{frame} {
    const Buffer a = noise(frame, 1);
    const Buffer b = noise(frame, 2);
    add_by_plain_loop(frame.pixel, {a.get(), b.get()}, expected_.get(), frame.pixels());
    for (Buffer* buffer : {&a_, &b_, &c_}) *buffer = allocate(memory, frame.bytes());
    copy_bytes(a_.get(), a.get(), frame.bytes());
    copy_bytes(b_.get(), b.get(), frame.bytes());
  }

  [[nodiscard]] Inputs in() const { return {a_.get(), b_.get()}; }
  [[nodiscard]] void* out() const { return c_.get(); }

  void require_right() const {
    std::vector<std::byte> actual(frame_.bytes());
    copy_bytes(actual.data(), c_.get(), actual.size());
    if (std::memcmp(actual.data(), expected_.get(), actual.size()) != 0)
      throw std::runtime_error{frame_.name() + ": the result is wrong"};
  }

 private:
  Frame frame_;
  Buffer expected_ = allocate(Memory::kPageable, frame_.bytes());
  Buffer a_;
  Buffer b_;
  Buffer c_;
};

std::shared_ptr<AnyPlan> plan_for(const Frame& frame) {
  return make_add_plan(frame.pixel, frame.width, frame.height, 1);
}

void add_kernels(const Frame& frame) {
  const Operands data{frame, Memory::kDevice};
  add(frame.name() + "/gtune", TimedBy::kGpu, [=] {
    const auto plan = plan_for(frame);
    check(cudaMemset(data.out(), 0xff, frame.bytes()));
    check(plan->run(data.in(), data.out(), nullptr));
    data.require_right();
    return plan_on_gpu(plan, 1, data.in(), data.out());
  });
  add(frame.name() + "/plain", TimedBy::kGpu, [=] {
    return on_gpu([=](cudaStream_t stream) {
      add_by_plain_kernel(frame.pixel, data.in(), data.out(), frame.pixels(), stream);
    });
  });
}

void add_host_to_host(const Frame& frame, const std::string& kind, Memory memory) {
  const std::string name = frame.name() + ", " + kind;
  add(name + "/gtune", TimedBy::kHost, [=] {
    const Operands data{frame, memory};
    const auto call = [data, plan = plan_for(frame)] { check(plan->run_host(data.in(), data.out(), 1)); };
    call();
    data.require_right();
    return on_host(call, 1);
  });
  add(name + "/plain loop on one core", TimedBy::kHost, [=] {
    const Operands data{frame, memory};
    return on_host([=] { add_by_plain_loop(frame.pixel, data.in(), data.out(), frame.pixels()); }, 1);
  });
}

}  // namespace

void add_all() {
  for (const Pixel pixel : {Pixel::kU8, Pixel::kF32}) {
    add_kernels({pixel, 1920, 1080});
    add_kernels({pixel, 8192, 8192});
  }
  add_host_to_host({Pixel::kU8, 1920, 1080}, "pinned", Memory::kPinned);
  add_host_to_host({Pixel::kU8, 1920, 1080}, "pageable", Memory::kPageable);
}

}  // namespace exported
