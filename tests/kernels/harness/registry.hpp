// The kernels that were compiled for the host, by the expression that NVRTC would be given.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <tuple>

#include "tests/kernels/harness/cuda_words.hpp"

/// Instantiates a kernel and registers it under its own spelling. Use it at namespace scope.
#define GTUNE_HOST_KERNEL(...) GTUNE_HOST_KERNEL_NUMBERED(__COUNTER__, __VA_ARGS__)
#define GTUNE_HOST_KERNEL_NUMBERED(number, ...) GTUNE_HOST_KERNEL_PASTED(number, __VA_ARGS__)
#define GTUNE_HOST_KERNEL_PASTED(number, ...) \
  static const gtune::harness::Registration host_kernel_##number(#__VA_ARGS__, &__VA_ARGS__)

namespace gtune::harness {

/// Copies a launch's arguments, and gives what each thread runs.
using Binder = std::function<std::function<void()>(void** arguments)>;

void add_kernel(const char* expression, const void* address, Binder binder);

/// Spaces do not matter. Throws LaunchError if there is none.
const Binder& find_kernel(const std::string& expression);

/// For a launch that names the function itself, as code that nvcc compiles does. Null if there is none.
const Binder* kernel_at(const void* address);

struct Registration {
  template <class... Parameters>
  Registration(const char* expression, void (*kernel)(Parameters...)) {
    add_kernel(expression, reinterpret_cast<const void*>(kernel),
               [kernel](void** arguments) -> std::function<void()> {
                 // Arguments are copied byte for byte, as on a GPU, because the host passes std::byte* for
                 // any pointer.
                 std::tuple<Parameters...> values;
                 std::apply([&](auto&... value) { (std::memcpy(&value, *arguments++, sizeof value), ...); },
                            values);
                 return [kernel, values] { std::apply(kernel, values); };
               });
  }
};

}  // namespace gtune::harness
