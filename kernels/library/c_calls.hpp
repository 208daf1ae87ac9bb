// The part of the C calls that is the same for every family: checks, errors, and the choice of a device.
#pragma once

#include <omp.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <functional>
#include <limits>
#include <mutex>

#include "kernels/library/engine.hpp"
#include "kernels/runtime/pixel.hpp"

namespace gtune::library {

/// Not a std::string, whose destructor would keep a MEX file from being unloaded.
inline thread_local std::array<char, 512> last_error{};

template <class Work>
gtune_status guarded(const Work& work) noexcept {
  const auto fail = [](gtune_status status, const char* cause) {
    std::snprintf(last_error.data(), last_error.size(), "%s", cause);
    return status;
  };
  try {
    work();
    return GTUNE_OK;
  } catch (const Error& error) {
    return fail(error.status, error.what());
  } catch (const std::bad_alloc&) {
    return fail(GTUNE_OUT_OF_MEMORY, "the host is out of memory");
  } catch (const std::exception& error) {
    return fail(GTUNE_FAILED, error.what());
  }
}

/// GCC's OpenMP keeps its threads between calls, and a forked child would wait for them forever. So they end
/// ahead of each fork, and both processes start new ones when they next need them.
[[maybe_unused]] static const int kEndsThreadsAtFork =
    pthread_atfork([] { omp_pause_resource(omp_pause_soft, omp_get_initial_device()); }, nullptr, nullptr);

using CpuWork = std::function<void(const Operands&, std::int64_t frames)>;

template <class CpuVersion>
CpuWork running(const std::shared_ptr<CpuVersion>& version) {
  return [version](const Operands& data, std::int64_t frames) { version->run(data.in, data.out, frames); };
}

class CpuEngine final : public Engine {
 public:
  CpuEngine(CpuWork work, int threads, const std::string& reason) : work_{std::move(work)} {
    device = GTUNE_CPU;
    description = "the CPU, on " + std::to_string(threads) + " threads, since " + reason;
  }

  void run(const Operands& data, std::int64_t frames) override {
    const std::scoped_lock lock{one_call_};
    work_(data, frames);
  }
  void run_device(const Operands& /*data*/, void* /*stream*/) override {
    throw Error{GTUNE_NO_CARD, "run_device needs a GPU, and this plan is for " + description};
  }

 private:
  CpuWork work_;
  std::mutex one_call_;  ///< The calls share their workspaces.
};

/// One image, or its result.
struct Extent {
  std::size_t element_bytes = 1;
  std::int64_t elements = 1;

  [[nodiscard]] std::size_t bytes() const { return element_bytes * static_cast<std::size_t>(elements); }
};

inline ElementType pixel_of(const gtune_images& images) { return static_cast<ElementType>(images.pixel); }

inline Extent extent_of(const gtune_images& images) {
  return {element_bytes(pixel_of(images)), std::int64_t{images.width} * images.height};
}

class Plan {
 public:
  /// `on_cpu` takes a number of threads, and gives the CpuWork. The plan keeps a copy of it.
  template <class Settings, class OnCpu>
  Plan(const gtune_images& images, const Settings& settings, const Extent& out, const OnCpu& on_cpu)
      : in_{extent_of(images)},
        out_{out},
        batch_{images.batch},
        make_engine_{[=] { return engine_for(images, settings, on_cpu); }},
        engine_{make_engine_().release()} {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() {
    if (engine_.load()->owner.is_current()) std::default_delete<Engine>{}(engine_);
  }

  /// A forked child makes an engine of its own. It never touches its parent's, which may hold a GPU's
  /// handles, threads that are gone, or a lock that one of them had taken.
  [[nodiscard]] Engine& engine() const {
    Engine* known = engine_;
    if (known->owner.is_current()) return *known;
    std::unique_ptr<Engine> own = make_engine_();
    return engine_.compare_exchange_strong(known, own.get()) ? *own.release() : *known;
  }

  void run(const Operands& data, std::int64_t frames) {
    if (frames == 0) return;
    check(data, frames);
    engine().run(data, frames);
  }

  void run_device(const Operands& data, void* stream) {
    check(data, batch_);
    engine().run_device(data, stream);
  }

 private:
  template <class Settings, class OnCpu>
  static std::unique_ptr<Engine> engine_for(const gtune_images& images, const Settings& settings,
                                            const OnCpu& on_cpu) {
    std::string reason = "it was asked for";
    try {
      if (images.device != GTUNE_CPU) return on_gpu(images, settings);
    } catch (const Error& error) {
      if (error.status != GTUNE_NO_CARD || images.device == GTUNE_CARD) throw;
      reason = error.what();
    }
    const int threads = omp_get_max_threads();
    return std::make_unique<CpuEngine>(on_cpu(threads), threads, reason);
  }

  void check(const Operands& data, std::int64_t frames) const {
    const std::size_t most = std::numeric_limits<std::ptrdiff_t>::max() / (in_.bytes() + out_.bytes());
    const auto count = static_cast<std::size_t>(frames);
    require(count <= most, "the number of frames is negative, or more than memory can hold");
    const auto out = reinterpret_cast<std::uintptr_t>(data.out);
    for (const std::byte* input : {data.in, data.second}) {
      const auto in = reinterpret_cast<std::uintptr_t>(input);
      require(in != 0 && out != 0, "a buffer is NULL");
      require(in % in_.element_bytes == 0 && out % out_.element_bytes == 0,
              "a buffer is not aligned for its elements");
      require(in >= out + count * out_.bytes() || out >= in + count * in_.bytes(),
              "the output overlaps an input");
    }
  }

  Extent in_;
  Extent out_;
  std::int64_t batch_;
  std::function<std::unique_ptr<Engine>()> make_engine_;
  mutable std::atomic<Engine*> engine_;
};

/// Null for a null plan, and for one that cannot run in this process.
template <class Handle>
const Engine* engine_of(const Handle* handle) {
  const Engine* engine = nullptr;
  if (handle != nullptr) guarded([&] { engine = &handle->plan.engine(); });
  return engine;
}

/// `make` takes the checked images and gives the Plan.
template <class Handle, class Make>
gtune_status create(Handle** handle, const gtune_images* given, const Make& make) {
  return guarded([&] {
    require(handle != nullptr, "the place for the plan is NULL");
    *handle = nullptr;
    require(given != nullptr, "images is NULL");
    gtune_images images = *given;
    require(runtime::is_valid_size(images.width, images.height), "width and height must be from 1 to 2^30");
    require(images.pixel >= GTUNE_U8 && images.pixel <= GTUNE_F64, "pixel is none of GTUNE_U8 to GTUNE_F64");
    require(images.batch >= 0, "batch is negative");
    require(images.device >= GTUNE_CARD_OR_CPU && images.device <= GTUNE_CPU,
            "device is none of GTUNE_CARD_OR_CPU, GTUNE_CARD and GTUNE_CPU");
    images.batch = std::max(images.batch, 1);
    constexpr double kMostBytes = 0x1p48;
    require(static_cast<double>(extent_of(images).bytes()) * images.batch <= kMostBytes,
            "a batch is larger than any memory");
    *handle = new Handle{make(images)};
  });
}

/// `last` is a number of frames, or a stream.
template <class Handle, class Last>
gtune_status run(Handle* handle, void (Plan::*call)(const Operands&, Last), const void* in,
                 const void* second, void* out, std::type_identity_t<Last> last) {
  return guarded([&] {
    require(handle != nullptr, "the plan is NULL");
    (handle->plan.*call)({static_cast<const std::byte*>(in), static_cast<const std::byte*>(second),
                          static_cast<std::byte*>(out)},
                         last);
  });
}

}  // namespace gtune::library

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of names
#define GTUNE_DEFINE_PLAN(name)                                          \
  struct name {                                                          \
    gtune::library::Plan plan;                                           \
  };                                                                     \
  void name##_destroy(name* plan) { std::default_delete<name>{}(plan); } \
  gtune_device name##_device(const name* plan) {                         \
    const auto* engine = gtune::library::engine_of(plan);                \
    return engine != nullptr ? engine->device : GTUNE_CARD_OR_CPU;       \
  }                                                                      \
  const char* name##_describe(const name* plan) {                        \
    const auto* engine = gtune::library::engine_of(plan);                \
    return engine != nullptr ? engine->description.c_str() : "";         \
  }                                                                      \
  const char* name##_last_error() { return gtune::library::last_error.data(); }

#define GTUNE_DEFINE_RUNS(name)                                                               \
  gtune_status name##_run(name* plan, const void* in, void* out, long long frames) {          \
    return gtune::library::run(plan, &gtune::library::Plan::run, in, in, out, frames);        \
  }                                                                                           \
  gtune_status name##_run_device(name* plan, const void* in, void* out, void* stream) {       \
    return gtune::library::run(plan, &gtune::library::Plan::run_device, in, in, out, stream); \
  }
// NOLINTEND(bugprone-macro-parentheses)
