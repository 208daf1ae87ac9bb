// Times the exported header against its peers. scripts/benchmark tunes these workloads, exports the header,
// and builds and runs this program.
#include <array>
#include <map>

#include "tests/benchmarks/smooth/frames.hpp"
#include "tests/benchmarks/timing.hpp"

namespace exported {
namespace {

constexpr std::size_t kStreamedFrames = 64;
constexpr Shape kStreamed{Pixel::kU8, 1920, 1080, 10, 1};

/// One frame's buffers on the GPU, shared by all that are timed on it.
PeerBuffers buffers_for(const Shape& shape) {
  static std::map<std::pair<Pixel, std::size_t>, std::array<Buffer, 3>> made;
  const std::size_t bytes = frame_bytes(shape);
  auto& [in, scratch, out] = made[{shape.pixel, bytes}];
  if (!in) {
    in = random_frames(shape, 1, Memory::kDevice);
    scratch = allocate(Memory::kDevice, bytes);
    out = allocate(Memory::kDevice, bytes);
  }
  return {in.get(), scratch.get(), out.get()};
}

Sampler tuned_kernel(const Shape& shape) {
  const std::shared_ptr<AnyPlan> plan = make_plan(shape);
  const PeerBuffers buffers = buffers_for(shape);
  check(cudaMemset(buffers.out, 0xff, frame_bytes(shape)));
  check(plan->run(buffers.in, buffers.out, nullptr));
  require_right(shape, buffers.in, buffers.out);
  return plan_on_gpu(plan, 1, buffers.in, buffers.out);
}

void one_copy(const Shape& shape, const PeerBuffers& buffers, cudaStream_t stream) {
  check(cudaMemcpyAsync(buffers.out, buffers.in, frame_bytes(shape), cudaMemcpyDeviceToDevice, stream));
}

void add_kernels(const char* type, const Shape& shape) {
  const std::string name = std::string{"smooth/"} + type + " " + std::to_string(shape.width) + "x" +
                           std::to_string(shape.height) + ", " + std::to_string(shape.rounds) + " rounds/";
  add(name + "gtune", TimedBy::kGpu, [shape] { return tuned_kernel(shape); });
  const auto add_peer = [&](const char* peer, auto* rounds) {
    add(name + peer, TimedBy::kGpu, [shape, rounds] {
      return on_gpu([shape, rounds, buffers = buffers_for(shape)](cudaStream_t stream) {
        rounds(shape, buffers, stream);
      });
    });
  };
  add_peer("plain", plain_rounds);
  if (npp_can_do(shape)) add_peer("NPP", npp_rounds);
  add_peer("one copy", one_copy);
}

Sampler tuned_stream(const HostFrames& frames) {
  const auto call = [frames, plan = std::shared_ptr{make_plan(kStreamed)}] {
    check(plan->run_host(frames.in.get(), frames.out.get(), kStreamedFrames));
  };
  call();
  for (std::size_t at = 0; at < frames.count * frames.bytes; at += 9 * frames.bytes) {
    require_right(kStreamed, frames.in.get() + at, frames.out.get() + at);
  }
  return on_host(call, frames.count);
}

void add_stream(const std::string& kind, Memory memory, const char* peer, int peer_streams) {
  const std::string name = "smooth/64 u8 1920x1080 frames, " + kind + "/";
  const HostFrames frames{memory, frame_bytes(kStreamed), kStreamedFrames};
  add(name + "gtune", TimedBy::kHost, [frames] { return tuned_stream(frames); });
  add(name + peer, TimedBy::kHost, [=] { return bare_copies(frames, peer_streams); });
}

}  // namespace

void add_all() {
  for (const auto& [type, pixel] :
       {std::pair{"u8", Pixel::kU8}, {"f32", Pixel::kF32}, {"f64", Pixel::kF64}}) {
    for (const Shape& shape : {Shape{pixel, 1920, 1080, 10},
                               {pixel, 8192, 8192, 10},
                               {pixel, 1921, 1081, 10},
                               {pixel, 1080, 1920, 10},
                               {pixel, 1920, 1080, 7},
                               {pixel, 1920, 1080, 25}}) {
      add_kernels(type, shape);
    }
  }
  add_kernels("f64", {Pixel::kF64, 8192, 8192, 32});
  add_stream("pinned", Memory::kPinned, "steady copies", 2);
  add_stream("pageable", Memory::kPageable, "round trip", 1);
}

}  // namespace exported
