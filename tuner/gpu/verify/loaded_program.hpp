#pragma once

#include "tuner/gpu/cubin_backend.hpp"
#include "tuner/gpu/verify/test_data.hpp"

namespace gtune {

/// Which `__device__` variables get their first contents again before a call.
enum class Reset : std::uint8_t {
  kDeclared,  ///< Those that the user fills.
  kAll,
};

struct SingleRun {
  std::vector<GpuChange> outputs;
  std::string overrun;  ///< The name of a buffer outside which it wrote.
  std::string changed_input;
};

/// One configuration of a user's kernel, or its reference, on the GPU. Configurations differ in their macros
/// but not in their kernels' names, so each has a backend of its own, and its code is unloaded with it.
class LoadedProgram {
 public:
  /// With no `launches` it is the reference, whose launches come with the data. Throws CudaError.
  LoadedProgram(GpuArrays& arrays, const Code& code, std::optional<LaunchList> launches,
                const Constants& constants);

  [[nodiscard]] const std::shared_ptr<CubinBackend>& backend() const { return backend_; }

  [[nodiscard]] bool has_state() const { return !state_.empty(); }
  /// The variables that its kernels write and the user does not fill, each in quotes.
  [[nodiscard]] std::vector<std::string> undeclared_state() const;
  /// Gives one of those its first contents.
  void reset_only(const std::string& variable) const;
  /// Asynchronous and capturable.
  [[nodiscard]] cudaError_t enqueue_reset(Reset which, cudaStream_t stream) const;

  /// One call on fresh buffers, with `blank` in its outputs, its scratch and all around. Each buffer has at
  /// least the room that it has in `room`, so that a kernel with a fixed size harms no other memory at a
  /// smaller one. Throws CudaError, or InputError if the launch cannot be made at that size.
  SingleRun run(const TestData& data, const Signature& room, std::byte blank,
                Reset reset = Reset::kAll) const;

  /// Puts the data's constant symbols in place, as `run` does.
  void fill_constants(const TestData& data) const;

 private:
  struct State {
    StateVariable variable;
    std::span<std::byte> memory;
    GpuArray first_contents;
  };

  GpuArrays& arrays_;
  std::optional<LaunchList> launches_;
  Cubin cubin_;  ///< Without its image.
  std::shared_ptr<CubinBackend> backend_;
  std::vector<State> state_;
};

}  // namespace gtune
