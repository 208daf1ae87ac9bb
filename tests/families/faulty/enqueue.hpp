#pragma once

#include "kernels/runtime/backend.hpp"

namespace gtune::faulty {

enum class Variant : std::uint8_t {
  kGood,
  kGoodSlow,
  kCrash,
  kHang,
  kWrong,
  kSilent,
  kOverrun,
  kVandal,
  kRefused,
  kTypo,
  kSlowCompile,
};

/// Each kernel has a file of its own, so that one that does not compile leaves the others alone.
inline runtime::Kernel kernel_of(Variant variant) {
  std::string name = "add";
  if (variant == Variant::kHang) name = "hang";
  if (variant == Variant::kTypo) name = "typo";
  if (variant == Variant::kSlowCompile) name = "slow_compile";
  return {"tests/families/faulty/" + name + ".cuh", "gtune::faulty::" + name + "<float>"};
}

inline void enqueue(runtime::Backend& backend, Variant variant, const std::byte* in, std::byte* out,
                    std::int64_t count, runtime::Stream stream) {
  const runtime::Kernel kernel = kernel_of(variant);
  const unsigned threads = variant == Variant::kRefused ? 2048 : 256;
  const auto add = [&](const std::byte* from, std::byte* to, std::int64_t elements, float addend) {
    const auto blocks = static_cast<unsigned>(elements / threads + 1);
    backend.launch(kernel, {{blocks}, {threads}}, stream, from, to, elements, addend);
  };
  const std::size_t bytes = sizeof(float) * count;

  add(in, variant == Variant::kCrash ? nullptr : out, variant == Variant::kSilent ? 0 : count, 1);
  if (variant == Variant::kGoodSlow) {
    for (int repeat = 1; repeat < 16; ++repeat) add(in, out, count, 1);
  }
  if (variant == Variant::kWrong) add(in + bytes - sizeof(float), out + bytes - sizeof(float), 1, 2);
  if (variant == Variant::kOverrun) add(in, out + bytes, 1, 1);
  if (variant == Variant::kVandal) add(out, const_cast<std::byte*>(in), count, 1);
}

}  // namespace gtune::faulty
