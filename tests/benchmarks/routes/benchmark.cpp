// smooth by way of the library and the MEX file. `measure` exports both, tunes more sizes, and then the
// header.
#include "gtune_smooth.h"
#include "tests/benchmarks/smooth/frames.hpp"
#include "tests/benchmarks/timing.hpp"
#include "tests/library/bound_plan.hpp"
#include "tests/mex_host/host.hpp"

namespace exported {
namespace {

constexpr Shape kFrame{Pixel::kU8, 1920, 1080, 10};
constexpr Shape kMatlabFrame{Pixel::kU8, 1080, 1920, 10};

/// Checked against the plain kernel.
Enqueue call_of(const Shape& shape, bool by_library) {
  const Buffer in = random_frames(shape, 1, Memory::kDevice);
  const Buffer out = allocate(Memory::kDevice, frame_bytes(shape));
  Enqueue call = [in, out, plan = std::shared_ptr{make_plan(shape)}](cudaStream_t stream) {
    check(plan->run(in.get(), out.get(), stream));
  };
  if (by_library) {
    const gtune_images images{shape.width, shape.height, shape.pixel == Pixel::kU8 ? GTUNE_U8 : GTUNE_F32, 1,
                              GTUNE_CARD};
    call = [in, out, plan = GTUNE_BOUND_PLAN(gtune_smooth, &images, shape.rounds, GTUNE_ROUND_NEAREST)](
               cudaStream_t stream) { plan.run_device(in.get(), nullptr, out.get(), stream); };
  }
  check(cudaMemset(out.get(), 0xff, frame_bytes(shape)));
  call(nullptr);
  require_right(shape, in.get(), out.get());
  return call;
}

void add_calls() {
  for (const bool by_library : {true, false}) {
    add(std::string{"library/a u8 1920x1080 frame on the GPU, with the wait/"} +
            (by_library ? "gtune" : "header"),
        TimedBy::kHost, [=] {
          return on_host(
              [call = call_of(kFrame, by_library)] {
                call(nullptr);
                check(cudaStreamSynchronize(nullptr));
              },
              1);
        });
  }
}

Sampler through_mex() {
  const Buffer in = random_frames(kMatlabFrame, 1, Memory::kPageable);
  const std::vector arguments{
      mex_host::array(mxUINT8_CLASS, {1080, 1920}, {in.get(), frame_bytes(kMatlabFrame)}),
      mex_host::number(10)};
  require_right(kMatlabFrame, in.get(), mex_host::call("smooth_mex", arguments).data.get());
  return on_host([arguments] { mex_host::call("smooth_mex", arguments); }, 1);
}

void add_untuned(const char* type, const Shape& shape) {
  const std::string name = std::string{"untuned/"} + type + " " + std::to_string(shape.width) + "x" +
                           std::to_string(shape.height) + "/";
  add(name + "gtune", TimedBy::kGpu, [=] { return on_gpu(call_of(shape, true)); });
  add(name + "tuned for it", TimedBy::kGpu, [=] { return on_gpu(call_of(shape, false)); });
}

}  // namespace

void add_all() {
  add_calls();
  const std::string mex = "MEX/a 1080-by-1920 uint8 array/";
  add(mex + "gtune", TimedBy::kHost, through_mex);
  add(mex + "pageable round trip", TimedBy::kHost, [] {
    return bare_copies({Memory::kPageable, frame_bytes(kMatlabFrame), 1}, 1);
  });
  for (const auto& [type, pixel] : {std::pair{"u8", Pixel::kU8}, {"f32", Pixel::kF32}}) {
    for (const Shape& shape : {Shape{pixel, 1280, 720, 10},
                               {pixel, 1600, 900, 10},
                               {pixel, 2560, 1440, 10},
                               {pixel, 4000, 3000, 10},
                               {pixel, 7680, 4320, 10},
                               {pixel, 8192, 8192, 10}})
      add_untuned(type, shape);
  }
}

}  // namespace exported
