// What a family's `enqueue` talks to. The tuner, the tests and an exported header each bring a backend.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <vector>

struct CUstream_st;

namespace gtune::runtime {

using Stream = CUstream_st*;

/// One instantiation of a kernel.
struct Kernel {
  std::string file;        ///< Where it is defined, from the project's root.
  std::string expression;  ///< As C++ names it.
};

/// "name<type, 1, 2>"
inline std::string instantiate(const char* name, const char* type, std::initializer_list<int> arguments) {
  // Every call of a plan comes here, so the text grows in one allocation.
  constexpr std::size_t kUsualLength = 96;
  std::string expression;
  expression.reserve(kUsualLength);
  expression.append(name).append(1, '<').append(type);
  for (const int argument : arguments) expression.append(", ").append(std::to_string(argument));
  expression += '>';
  return expression;
}

struct Extent {
  unsigned x = 1;
  unsigned y = 1;
  unsigned z = 1;
};

struct Geometry {
  Extent grid;
  Extent block;
  std::size_t shared_bytes = 0;
  bool is_cooperative = false;  ///< All blocks run at once, so that the grid can synchronise.
};

/// The limit of a grid's y and z.
constexpr int kMaxGridSide = 65535;

struct Gpu {
  int multiprocessors = 0;
  std::size_t shared_bytes_per_block = 0;
};

/// Transforms of `batch` arrays of complex numbers, in place. The inverse is not divided by the size.
struct Fft {
  int width = 0;
  int height = 0;
  int batch = 0;
  bool inverse = false;
  bool in_doubles = false;
};

/// Every call is asynchronous. A backend keeps its first failure for its owner, so `enqueue` need not check.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual Gpu gpu() const = 0;
  virtual void launch_packed(const Kernel& kernel, const Geometry& geometry, void** arguments,
                             Stream stream) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream) = 0;
  virtual void zero(void* memory, std::size_t bytes, Stream stream) = 0;
  virtual void fft(const Fft& shape, void* data, Stream stream) = 0;

  template <class... Arguments>
  void launch(const Kernel& kernel, const Geometry& geometry, Stream stream, Arguments... arguments) {
    void* packed[] = {static_cast<void*>(&arguments)..., nullptr};
    launch_packed(kernel, geometry, packed, stream);
  }
};

constexpr std::size_t kMaxBuffers = 16;

struct Buffers {
  std::array<const std::byte*, kMaxBuffers> inputs{};
  std::array<std::byte*, kMaxBuffers> outputs{};
  std::byte* scratch = nullptr;
  std::byte* kept = nullptr;
  std::byte* host_scratch = nullptr;
};

/// An input and an output that are one buffer. The caller gives the same address for both.
struct InPlace {
  std::size_t input = 0;
  std::size_t output = 0;
};

/// A family's work in one configuration. A batch is items that do not depend on each other, so it can be cut
/// anywhere; the sizes here are those of one item.
struct Job {
  using Step = std::function<void(Backend&, const Buffers&, std::int64_t items, Stream)>;

  std::vector<std::size_t> input_bytes;
  std::vector<std::size_t> output_bytes;
  std::size_t scratch_bytes = 0;
  Step enqueue;
  /// GPU memory that lasts from call to call, for taps or counters. It does not grow with the items, and
  /// each chunk in flight has its own.
  std::size_t kept_bytes = 0;
  /// Runs once on fresh scratch and kept memory, with the most items that a call will bring, and is waited
  /// for.
  Step prepare{};
  std::size_t host_scratch_bytes = 0;  ///< Pinned.
  std::string refusal{};               ///< Why this configuration cannot do the work; it is then never run.
  std::vector<InPlace> in_place{};
};

/// The inputs and outputs from item `first` on. Scratch is not the caller's, and stays where it is.
inline Buffers from_item(Buffers buffers, const Job& job, std::int64_t first) {
  const auto items = static_cast<std::size_t>(first);
  for (std::size_t i = 0; i < job.input_bytes.size(); ++i) buffers.inputs[i] += items * job.input_bytes[i];
  for (std::size_t i = 0; i < job.output_bytes.size(); ++i) buffers.outputs[i] += items * job.output_bytes[i];
  return buffers;
}

}  // namespace gtune::runtime
