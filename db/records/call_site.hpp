#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/enum_names.hpp"
#include "common/text.hpp"
#include "db/records/kernel_code.hpp"

namespace gtune {

enum class Framework : std::uint8_t { kNone, kPyTorch, kCupy, kJax };
constexpr auto names_of(Framework /*tag*/) { return names("", "PyTorch", "CuPy", "JAX"); }

/// By the path of a Python file or a shared library.
inline Framework framework_of_file(std::string_view file) {
  if (contains_any(file, {"-packages/torch/", "/libtorch", "/libc10"})) return Framework::kPyTorch;
  if (contains_any(file, {"-packages/cupy/", "-packages/cupyx/", "-packages/cupy_backends/"}))
    return Framework::kCupy;
  return contains_any(file, {"-packages/jax/", "-packages/jaxlib/", "-packages/jax_"}) ? Framework::kJax
                                                                                       : Framework::kNone;
}

/// The operator of a line that waits for PyTorch's next batch.
inline constexpr const char* kDataLoader = "DataLoader";

/// The place in the user's code from which CUDA was called. Unknown parts are empty.
struct CallSite {
  std::string function;  ///< With its line, as "blur at video.cu:42".
  SourceLine source;
  Framework framework = Framework::kNone;
  std::string framework_operator;  ///< As "aten::conv2d" or "cupy.asnumpy".

  [[nodiscard]] std::string_view function_name() const {
    return std::string_view{function}.substr(0, function.rfind(" at "));
  }
  auto operator<=>(const CallSite&) const = default;
};

}  // namespace gtune
