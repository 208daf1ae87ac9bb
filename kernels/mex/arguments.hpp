// Checks of a MEX call's arguments, in C++11 for mexcuda. Each throws a Refusal.
#pragma once

#include <mex.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#ifdef GTUNE_MEXCUDA
#include <gpu/mxGPUArray.h>
#endif

#include "kernels/library/bound_plan.hpp"

// NOLINTNEXTLINE(modernize-concat-nested-namespaces): C++11
namespace gtune {
namespace mex {

struct Refusal : std::runtime_error {
  Refusal(const char* identifier, const std::string& message) : std::runtime_error{message}, id{identifier} {}

  const char* id;
};

/// Raises MATLAB's error only once every destructor has run. MATLAB's and Octave's own exceptions pass
/// through.
template <class Work>
void guarded(const Work& work) {
#ifdef GTUNE_MEXCUDA
  mxInitGPU();
#endif
  static std::array<char, 1024> message;
  const char* id = nullptr;
  const auto note = [&](const char* identifier, const char* text) {
    id = identifier;
    std::snprintf(message.data(), message.size(), "%s", text);
  };
  try {
    return work();
  } catch (const Refusal& refusal) {
    note(refusal.id, refusal.what());
  } catch (const CallError& error) {
    const char* cause = error.status == GTUNE_OUT_OF_MEMORY ? "gtune:memory" : "gtune:card";
    note(error.status == GTUNE_INVALID_ARGUMENT ? "gtune:value" : cause, error.what());
  } catch (const std::bad_alloc&) {
    note("gtune:memory", "the host is out of memory");
  }
  mexErrMsgIdAndTxt(id, "%s", message.data());
}

using Arguments = std::vector<const mxArray*>;

inline void require_counts(const Arguments& in, std::size_t least, std::size_t most, const char* usage) {
  if (in.size() < least || in.size() > most)
    throw Refusal{"gtune:count", std::to_string(in.size()) + " arguments do not fit " + usage};
}

inline void require_outputs(int wanted, int most) {
  if (wanted > most) throw Refusal{"gtune:count", "too many outputs were asked for"};
}

inline void require_plain_numbers(const mxArray* array, const std::string& what) {
  if (!mxIsNumeric(array))
    throw Refusal{"gtune:class", what + " must be numeric, and its class is " + mxGetClassName(array)};
  if (mxIsSparse(array)) throw Refusal{"gtune:sparse", what + " must not be sparse; use full()"};
  if (mxIsComplex(array)) throw Refusal{"gtune:complex", what + " must be real"};
  if (mxIsEmpty(array)) throw Refusal{"gtune:empty", what + " must not be empty"};
}

inline gtune_pixel pixel_of(mxClassID type, const std::string& what) {
  if (type == mxUINT8_CLASS) return GTUNE_U8;
  if (type == mxSINGLE_CLASS) return GTUNE_F32;
  if (type == mxDOUBLE_CLASS) return GTUNE_F64;
  throw Refusal{"gtune:class", what + " must be uint8, single or double"};
}

inline std::vector<double> numbers_in(const mxArray* array, const std::string& what) {
  require_plain_numbers(array, what);
  const gtune_pixel type = pixel_of(mxGetClassID(array), what);
  const void* data = mxGetData(array);
  const std::size_t count = mxGetNumberOfElements(array);
  const auto* bytes = static_cast<const unsigned char*>(data);
  const auto* singles = static_cast<const float*>(data);
  const auto* doubles = static_cast<const double*>(data);
  if (type == GTUNE_U8) return {bytes, bytes + count};
  if (type == GTUNE_F32) return {singles, singles + count};
  return {doubles, doubles + count};
}

inline int whole_number_in(const mxArray* array, const std::string& what) {
  require_plain_numbers(array, what);
  if (mxGetNumberOfElements(array) != 1) throw Refusal{"gtune:shape", what + " must be one number"};
  const double value = mxGetScalar(array);
  if (value != std::round(value)) throw Refusal{"gtune:value", what + " must be an integer"};
  return static_cast<int>(std::max(std::min(value, 2e9), -1.0));
}

/// Its place in `words`.
inline int choice_in(const mxArray* array, const std::string& what, const std::vector<std::string>& words) {
  std::array<char, 32> text{};
  const bool fits =
      mxIsChar(array) && mxGetM(array) == 1 && mxGetString(array, text.data(), text.size()) == 0;
  const auto found = std::find(words.begin(), words.end(), text.data());
  if (fits && found != words.end()) return static_cast<int>(found - words.begin());
  std::string complaint = what + " must be one of these, in single quotes:";
  for (const std::string& word : words) complaint += " '" + word + "'";
  throw Refusal{mxIsChar(array) ? "gtune:value" : "gtune:class", complaint};
}

inline gtune_border border_in(const mxArray* array) {
  const int border = choice_in(array, "the border", {"zero", "replicate", "wrap", "symmetric", "circular"});
  return border > GTUNE_BORDER_SYMMETRIC ? GTUNE_BORDER_WRAP : border;
}

/// Its rows become the width, as the image's do, so neither is transposed.
struct Filter {
  Filter() = default;
  explicit Filter(const mxArray* array) : taps(numbers_in(array, "the filter")), rows{mxGetM(array)} {
    if (mxGetNumberOfDimensions(array) != 2) throw Refusal{"gtune:shape", "the filter must be a matrix"};
  }

  gtune_filter for_c() const {  // NOLINT(modernize-use-nodiscard): C++11
    constexpr std::size_t kTooLong = 1U << 20U;
    return {static_cast<int>(std::min(rows, kTooLong)),
            static_cast<int>(std::min(taps.size() / rows, kTooLong)), taps.data()};
  }

  std::vector<double> taps;
  std::size_t rows = 1;
};

}  // namespace mex
}  // namespace gtune
