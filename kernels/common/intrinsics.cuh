// The intrinsics and the PTX that most kernels use. Each has a host version, so that the tests can run the
// same kernel source on a CPU. Nothing here includes a CUDA header, because cuda_fp16.h alone costs NVRTC
// seconds.
#pragma once

#include "kernels/common/portable.hpp"

namespace gtune {

/// Two halves, or two 16-bit integers, in one register.
using Packed = unsigned;

template <class Scalar, int Count>
struct alignas(sizeof(Scalar) * Count < 16 ? sizeof(Scalar) * Count : 16) Vector {
  Scalar at[Count];
};

}  // namespace gtune

#ifdef __CUDACC__

#define GTUNE_DEVICE __device__ __forceinline__
/// Marks a rarely called function, which must not affect the code or the registers of its caller.
#define GTUNE_DEVICE_CALL __device__ __noinline__
/// Aligned to 16 bytes, and freed when the enclosing GTUNE_DEVICE_CALL returns. A thread has 1 KB by default.
#define GTUNE_STACK_MEMORY(bytes) gtune::stack_memory(bytes)
#define GTUNE_UNROLL _Pragma("unroll")
#define GTUNE_NO_UNROLL _Pragma("unroll 1")
/// For a const parameter that is indexed or passed by reference, which would otherwise be copied to the
/// stack.
#define GTUNE_GRID_CONSTANT __grid_constant__

namespace gtune {

template <class T>
GTUNE_DEVICE T* shared_memory() {
  extern __shared__ __align__(16) unsigned char dynamic_shared[];
  return reinterpret_cast<T*>(dynamic_shared);
}
// nvcc's pointers to shared memory have 32 bits and NVRTC's 64, which changes register allocation enough to
// move a kernel's time by 9%. Accesses by offset compile alike, so that a header runs as it was tuned.
GTUNE_DEVICE unsigned shared_address(unsigned offset) {
  // This is PTX because one of the two compilers would otherwise repeat the narrowing at every use.
  unsigned base = 0;
  asm("cvt.u32.u64 %0, %1;" : "=r"(base) : "l"(__cvta_generic_to_shared(shared_memory<unsigned char>())));
  return base + offset;
}

template <class Value>
GTUNE_DEVICE Value load_shared(unsigned offset) {
  const unsigned address = shared_address(offset);
  unsigned words[4];
  if constexpr (sizeof(Value) == 16) {
    asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(address));
  } else if constexpr (sizeof(Value) == 8) {
    asm volatile("ld.shared.v2.b32 {%0, %1}, [%2];" : "=r"(words[0]), "=r"(words[1]) : "r"(address));
  } else if constexpr (sizeof(Value) == 4) {
    asm volatile("ld.shared.b32 %0, [%1];" : "=r"(words[0]) : "r"(address));
  } else if constexpr (sizeof(Value) == 2) {
    asm volatile("ld.shared.u16 %0, [%1];" : "=r"(words[0]) : "r"(address));
  } else {
    static_assert(sizeof(Value) == 1);
    asm volatile("ld.shared.u8 %0, [%1];" : "=r"(words[0]) : "r"(address));
  }
  Value value;
  memcpy(&value, words, sizeof value);
  return value;
}

template <class Value>
GTUNE_DEVICE void store_shared(unsigned offset, const Value& value) {
  unsigned words[sizeof value / 4];
  memcpy(words, &value, sizeof value);
  if constexpr (sizeof value == 4) {
    asm volatile("st.shared.b32 [%0], %1;" ::"r"(shared_address(offset)), "r"(words[0]));
  } else if constexpr (sizeof value == 8) {
    asm volatile("st.shared.v2.b32 [%0], {%1, %2};" ::"r"(shared_address(offset)), "r"(words[0]),
                 "r"(words[1]));
  } else {
    static_assert(sizeof value % 16 == 0);
    GTUNE_UNROLL
    for (unsigned i = 0; i < sizeof value / 4; i += 4) {
      asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(shared_address(offset + 4 * i)),
                   "r"(words[i]), "r"(words[i + 1]), "r"(words[i + 2]), "r"(words[i + 3]));
    }
  }
}

// NVRTC has no alloca.
GTUNE_DEVICE void* stack_memory(unsigned long long bytes) {
  unsigned long long address = 0;
  asm volatile("alloca.u64 %0, %1, 16;" : "=l"(address) : "l"(bytes));
  return __cvta_local_to_generic(address);
}

GTUNE_DEVICE void sync_block() { __syncthreads(); }
GTUNE_DEVICE void sync_warp() { __syncwarp(); }

template <class T>
GTUNE_DEVICE T from_lane(T value, int lane) {
  return __shfl_sync(~0U, value, lane);
}

/// Reads global memory in one access that stays where it is written. The compiler would otherwise move a
/// load that is meant to run ahead down to its first use.
template <class Value>
GTUNE_DEVICE Value load_whole(const void* from) {
  const auto address = __cvta_generic_to_global(from);
  unsigned words[4];
  if constexpr (sizeof(Value) == 16) {
    asm volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "l"(address));
  } else if constexpr (sizeof(Value) == 8) {
    asm volatile("ld.global.v2.b32 {%0, %1}, [%2];" : "=r"(words[0]), "=r"(words[1]) : "l"(address));
  } else {
    static_assert(sizeof(Value) == 4);
    asm volatile("ld.global.b32 %0, [%1];" : "=r"(words[0]) : "l"(address));
  }
  Value value;
  memcpy(&value, words, sizeof value);
  return value;
}

/// Like load_whole, but it bypasses L1. It loads 16 bytes that nothing writes while the kernel runs. On an
/// H100 this made 2^20 sums of 64 floats 7% faster. Use it only for data larger than L2, because L2 may not
/// keep the data either.
template <class Value>
GTUNE_DEVICE Value load_once(const void* from) {
  unsigned words[4];
  static_assert(sizeof(Value) == sizeof words);
  asm volatile("ld.global.nc.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
               : "l"(__cvta_generic_to_global(from)));
  Value value;
  memcpy(&value, words, sizeof value);
  return value;
}

GTUNE_DEVICE void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address)));
}

/// Writes to global memory in one access. The compiler would split an assignment into one store per member.
template <class Scalar, int Count>
GTUNE_DEVICE void store_whole(void* to, const Vector<Scalar, Count>& value) {
  unsigned words[4];
  memcpy(words, &value, sizeof value);
  if constexpr (sizeof value == 16) {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(to)),
                 "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]));
  } else if constexpr (sizeof value == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(to)), "r"(words[0]),
                 "r"(words[1]));
  } else {
    static_assert(sizeof value == 4);
    *static_cast<unsigned*>(to) = words[0];
  }
}

/// Starts copying 4, 8 or 16 bytes to this offset in shared memory. The copy takes no registers, so a thread
/// can have any number in flight. Before sm_80 the copy is synchronous.
template <class Value>
GTUNE_DEVICE void start_copy(unsigned offset, const Value* from) {
#if __CUDA_ARCH__ >= 800
  if constexpr (sizeof(Value) == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(offset)),
                 "l"(__cvta_generic_to_global(from)));
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(offset)),
                 "l"(__cvta_generic_to_global(from)), "n"(sizeof(Value)));
  }
#else
  store_shared(offset, load_whole<Value>(from));
#endif
}

/// Waits for this thread's copies. Other threads see them after a barrier.
GTUNE_DEVICE void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// Hides where a value came from, so that the compiler keeps it in a register. It would otherwise compute
/// the value again at each use.
GTUNE_DEVICE int computed_once(int value) {
  asm volatile("" : "+r"(value));
  return value;
}
template <class Element>
GTUNE_DEVICE Element* computed_once(Element* global) {
  asm volatile("" : "+l"(global));
  __builtin_assume(__isGlobal(global));
  return global;
}

/// Each hex digit of `selector` picks one of the eight bytes of (low, high).
GTUNE_DEVICE unsigned pick_bytes(unsigned low, unsigned high, unsigned selector) {
  return __byte_perm(low, high, selector);
}
GTUNE_DEVICE unsigned shift_right_across(unsigned low, unsigned high, unsigned bits) {
  return __funnelshift_r(low, high, bits);
}

// The explicit rounding keeps the compiler from fusing a multiply with an add.
GTUNE_DEVICE Packed add_halves(Packed a, Packed b) {
  asm("add.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
GTUNE_DEVICE Packed multiply_halves(Packed a, Packed b) {
  asm("mul.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}
GTUNE_DEVICE Packed multiply_add_halves(Packed a, Packed b, Packed c) {
  asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
  return a;
}
GTUNE_DEVICE Packed min_shorts(Packed a, Packed b) { return __vminu2(a, b); }
GTUNE_DEVICE float half_to_float(unsigned short bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
GTUNE_DEVICE unsigned short float_to_half(float value) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
/// Ties round up, the ends saturate, and NaN gives 0. Rounding the add downwards keeps 0.49999997 below 1.
GTUNE_DEVICE unsigned char float_to_byte(float value) {
  unsigned byte;
  asm("cvt.rzi.u8.f32 %0, %1;" : "=r"(byte) : "f"(__fadd_rd(value, 0.5F)));
  return static_cast<unsigned char>(byte);
}
/// The next three functions round once, to nearest with ties to even, whatever the compiler's flags.
GTUNE_DEVICE float multiply_add(float a, float b, float c) { return __fmaf_rn(a, b, c); }
GTUNE_DEVICE double multiply_add(double a, double b, double c) { return __fma_rn(a, b, c); }
GTUNE_DEVICE float rounded_quotient(float a, float b) { return __fdiv_rn(a, b); }
/// Ties round to even. `value` must lie in [0, 2^32).
GTUNE_DEVICE unsigned nearest_integer(float value) { return __float2uint_rn(value); }

GTUNE_DEVICE unsigned long long bits_of(double value) { return __double_as_longlong(value); }
/// The top 32 bits as a float. For a double the result keeps the order of values, and is NaN from 2^1017 up.
GTUNE_DEVICE float leading_bits(float value) { return value; }
GTUNE_DEVICE float leading_bits(double value) { return __int_as_float(__double2hiint(value)); }
GTUNE_DEVICE float magnitude(float value) { return fabsf(value); }
GTUNE_DEVICE double magnitude(double value) { return fabs(value); }

}  // namespace gtune

#else  // host twins

#include <algorithm>
#include <bit>
#include <cstdint>

#include "kernels/common/half.hpp"

#define GTUNE_DEVICE inline
#define GTUNE_DEVICE_CALL
#define GTUNE_STACK_MEMORY(bytes) __builtin_alloca(bytes)
#define GTUNE_UNROLL
#define GTUNE_NO_UNROLL
#define GTUNE_GRID_CONSTANT

namespace gtune {

// The program that runs kernels on the host defines these four functions.
void* block_shared_memory();
void sync_block();
void sync_warp();
std::uint64_t exchange_in_warp(std::uint64_t value, int lane);

template <class T>
T* shared_memory() {
  return static_cast<T*>(block_shared_memory());
}

template <class Value>
Value load_shared(unsigned offset) {
  return *reinterpret_cast<const Value*>(shared_memory<char>() + offset);
}
template <class Value>
void store_shared(unsigned offset, const Value& value) {
  *reinterpret_cast<Value*>(shared_memory<char>() + offset) = value;
}

template <class T>
T from_lane(T value, int lane) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  return std::bit_cast<T>(static_cast<Bits>(exchange_in_warp(std::bit_cast<Bits>(value), lane & 31)));
}

template <class Value>
Value load_whole(const void* from) {
  return *static_cast<const Value*>(from);
}
template <class Scalar, int Count>
void store_whole(void* to, const Vector<Scalar, Count>& value) {
  *static_cast<Vector<Scalar, Count>*>(to) = value;
}

template <class Value>
Value load_once(const void* from) {
  return load_whole<Value>(from);
}

template <class Value>
void start_copy(unsigned offset, const Value* from) {
  store_shared(offset, *from);
}
inline void await_copies() {}

/// Reads, so that a sanitizer sees a stray address.
inline void prefetch_to_l2(const void* address) {
  static_cast<void>(*static_cast<const volatile char*>(address));
}

template <class Value>
Value computed_once(Value value) {
  return value;
}

inline unsigned pick_bytes(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32U | low;
  unsigned picked = 0;
  for (unsigned i = 0; i < 4; ++i) picked |= (bytes >> 8 * (selector >> 4 * i & 7U) & 255U) << 8 * i;
  return picked;
}
inline unsigned shift_right_across(unsigned low, unsigned high, unsigned bits) {
  return static_cast<unsigned>((std::uint64_t{high} << 32U | low) >> (bits & 31U));
}

template <class Operation, class... Operands>
Packed on_each_half(Operation operation, Operands... operands) {
  const auto half_at = [&](unsigned shift) {
    return static_cast<Packed>(
        to_half(operation(to_double(static_cast<Half>(operands >> shift & 0xffffU))...)));
  };
  return half_at(16) << 16U | half_at(0);
}
inline Packed add_halves(Packed a, Packed b) {
  return on_each_half([](double x, double y) { return x + y; }, a, b);
}
inline Packed multiply_halves(Packed a, Packed b) {
  return on_each_half([](double x, double y) { return x * y; }, a, b);
}
inline Packed multiply_add_halves(Packed a, Packed b, Packed c) {
  return on_each_half([](double x, double y, double z) { return x * y + z; }, a, b, c);
}
inline Packed min_shorts(Packed a, Packed b) {
  return std::min(a >> 16U, b >> 16U) << 16U | std::min(a & 0xffffU, b & 0xffffU);
}
inline float half_to_float(unsigned short bits) { return static_cast<float>(to_double(Half{bits})); }
inline unsigned short float_to_half(float value) { return static_cast<unsigned short>(to_half(value)); }
inline unsigned char float_to_byte(float value) {
  return static_cast<unsigned char>(value > 0 ? std::lround(std::min(value, 255.0F)) : 0);
}
inline float multiply_add(float a, float b, float c) { return std::fma(a, b, c); }
inline double multiply_add(double a, double b, double c) { return std::fma(a, b, c); }
inline float rounded_quotient(float a, float b) { return a / b; }
inline unsigned nearest_integer(float value) { return static_cast<unsigned>(std::nearbyint(value)); }

inline unsigned long long bits_of(double value) { return std::bit_cast<unsigned long long>(value); }
inline float leading_bits(float value) { return value; }
inline float leading_bits(double value) {
  return std::bit_cast<float>(static_cast<unsigned>(bits_of(value) >> 32U));
}
inline float magnitude(float value) { return std::abs(value); }
inline double magnitude(double value) { return std::abs(value); }

}  // namespace gtune

#endif  // host twins
