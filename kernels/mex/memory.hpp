// Where handles keep their data: on the GPU, or on the host if there is none; and the little that gtune_mex
// computes there by itself. All throw CallError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): C++11
namespace gtune {

enum class ElementType : unsigned char;  // Its header needs C++17.

namespace mex {

/// The GPU's name, or "CPU".
std::string device_name();
/// Changes when the GPU is reset, or when another one becomes current. Memory belongs to one context.
unsigned long long context();
void* allocate(std::size_t bytes);
/// Does nothing in another context, where the address may belong to someone else.
void release(void* memory, unsigned long long owner) noexcept;
/// Copies in either direction, after the work that is queued. The host's buffer can be reused on return.
void copy(void* to, const void* from, std::size_t bytes);
void wait();

enum class Extreme : std::uint8_t { kMin, kMax };

struct Numbers {
  void* data;
  ElementType type;
  std::size_t count;
  bool in_handle;  ///< The arguments of one call are all in handles, or all in the host's arrays.
};

/// As MATLAB's casts do.
void convert(const Numbers& to, const Numbers& from);
/// `with_nans` holds the minimum or maximum of each page of `image`, or NaN if the page has one. The types
/// are all single or all double.
void skip_nans(const Numbers& results, const Numbers& with_nans, const Numbers& image, Extreme extreme);

}  // namespace mex
}  // namespace gtune
