#include <array>

#include "tuner/compile/nvrtc.hpp"

namespace gtune::nvrtc {
namespace {

/// These match libcu++'s definitions under NVRTC, so that both can be included.
constexpr const char* kIntegers = R"(#pragma once
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef long long intptr_t;
typedef unsigned long long uintptr_t;
#define INT8_MAX 127
#define UINT8_MAX 255
#define INT16_MAX 32767
#define UINT16_MAX 65535
#define INT32_MAX 2147483647
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 4294967295U
#define INT64_MAX 9223372036854775807LL
#define UINT64_MAX 18446744073709551615ULL
)";

constexpr const char* kIntegersInStd = R"(#include <stdint.h>
#include <cstddef>
namespace std {
using ::int8_t; using ::uint8_t; using ::int16_t; using ::uint16_t; using ::int32_t; using ::uint32_t;
using ::int64_t; using ::uint64_t; using ::intptr_t; using ::uintptr_t;
}
)";

constexpr const char* kMath = R"(#pragma once
#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#endif
#ifndef NAN
#define NAN __int_as_float(0x7fc00000)
#endif
)";

constexpr const char* kMathInStd = R"(#include <math.h>
namespace std {
using ::abs; using ::fabs; using ::floor; using ::ceil; using ::round; using ::trunc; using ::fmod; using ::fma;
using ::fmin; using ::fmax; using ::sqrt; using ::cbrt; using ::pow; using ::exp; using ::exp2; using ::log;
using ::log2; using ::log10; using ::sin; using ::cos; using ::tan; using ::tanh; using ::atan2; using ::hypot;
using ::erf; using ::isnan; using ::isinf; using ::isfinite;
}
)";

constexpr const char* kFloatLimits = R"(#ifndef FLT_MAX
#define FLT_MAX 3.40282346638528859812e+38F
#define FLT_MIN 1.17549435082228750797e-38F
#define FLT_EPSILON 1.1920928955078125e-7F
#define DBL_MAX 1.79769313486231570815e+308
#define DBL_MIN 2.22507385850720138309e-308
#define DBL_EPSILON 2.22044604925031308085e-16
#endif
)";

constexpr const char* kIntegerLimits = R"(#ifndef INT_MAX
#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LLONG_MAX 9223372036854775807LL
#define ULLONG_MAX 18446744073709551615ULL
#endif
)";

constexpr std::array<StubHeader, 18> kHeaders{
    {{"stdint.h", kIntegers},
     {"cstdint", kIntegersInStd},
     {"math.h", kMath},
     {"cmath", kMathInStd},
     {"float.h", kFloatLimits},
     {"cfloat", kFloatLimits},
     {"limits.h", kIntegerLimits},
     {"climits", kIntegerLimits},
     {"stddef.h", ""},
     {"cstddef", "namespace std { using ::size_t; using ::ptrdiff_t; }"},
     {"stdio.h", ""},
     {"cstdio", "namespace std { using ::printf; }"},
     {"stdlib.h", ""},
     {"assert.h", ""},
     {"cassert", ""},
     {"cuda.h", ""},
     {"cuda_runtime.h", ""},
     {"device_launch_parameters.h", ""}}};

}  // namespace

std::span<const StubHeader> stub_headers() { return kHeaders; }

}  // namespace gtune::nvrtc
