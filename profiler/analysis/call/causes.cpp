#include "profiler/analysis/call/causes.hpp"

#include <cctype>
#include <string>

#include "common/symbol_names.hpp"
#include "common/text.hpp"
#include "profiler/analysis/intervals.hpp"
#include "profiler/analysis/kernel/code_facts.hpp"
#include "profiler/analysis/kernel_findings.hpp"

namespace gtune {
namespace {

constexpr std::size_t kMostPolledInARow = 4;

/// "ns::nchwToNhwcKernel" as " ns nchw to nhwc kernel ".
std::string words_of(std::string_view name) {
  std::string words = " ";
  unsigned char last = ' ';
  for (const unsigned char character : name) {
    const bool is_letter = std::isalnum(character) != 0;
    if ((!is_letter || (std::isupper(character) != 0 && std::isupper(last) == 0)) && words.back() != ' ')
      words += ' ';
    if (is_letter) words += static_cast<char>(std::tolower(character));
    last = character;
  }
  return words + ' ';
}

constexpr std::array kTypes{"float", "double", "half", "byte",    "bytes",       "uchar",   "int",     "u8",
                            "uint8", "i8",     "int8", "u16",     "f16",         "fp16",    "bf16",    "f32",
                            "fp32",  "f64",    "fp64", "float16", "bfloat16",    "float32", "float64", "nhwc",
                            "nchw",  "hwc",    "chw",  "planar",  "interleaved", "soa",     "aos"};

/// Programs also cast rays, shadows and votes.
bool casts_a_type(const std::string& words) {
  const auto follows_cast = [&](const std::string& word) {
    return words.find(" cast " + word + " ") != std::string::npos;
  };
  return words == " cast " || contains_any(words, {" type cast ", " down cast ", " up cast "}) ||
         std::ranges::any_of(kTypes, follows_cast) ||
         std::ranges::any_of(
             std::array{"kernel", "to", "type", "tensor", "array", "input", "output", "weights", "values"},
             follows_cast);
}

/// A name may promise a conversion where the code does much more.
bool does_arithmetic(const KernelCode& code) {
  return executed(code, any_of_kind({Operation::kFloat, Operation::kDouble, Operation::kTensor})) >
         4 * executed(code, any_of_kind({Operation::kLoad, Operation::kStore}));
}

/// As in "to_float", "u8ToF32" and "float2half".
bool names_a_target_type(const std::string& words) {
  for (const std::string type : kTypes) {
    const std::size_t two = words.find("2" + type + " ");
    const bool follows_letter =
        two != std::string::npos && std::isalpha(static_cast<unsigned char>(words[two - 1])) != 0;
    if (follows_letter || words.find(" to " + type + " ") != std::string::npos) return true;
  }
  return false;
}

Cause cause_by_label(const Trace& trace, const EventLabel& label) {
  switch (label.activity) {
    case Activity::kKernel:
      return is_conversion(label.name) &&
                     (is_library_kernel(label.name) || !does_arithmetic(trace.code_of(label)))
                 ? Cause::kConversion
                 : Cause::kCompute;
    case Activity::kDeviceCopy:
      return Cause::kCompute;
    case Activity::kMigrationUp:
    case Activity::kMigrationDown:
      return label.name == "prefetch" ? Cause::kTransfer : Cause::kPaging;
    case Activity::kPageFault:
      return Cause::kPaging;
    case Activity::kHostCopy:  // Staging is the price of pageable memory; touching managed pages is not.
      return label.name.find("managed") == std::string::npos ? Cause::kPageable : Cause::kUnexplained;
    default:
      return Cause::kUnexplained;
  }
}

/// CuPy copies an array into a pinned buffer of its own, and uploads that.
bool is_staged_by_cupy(const LinkedTrace& trace, const TraceEvent& copy) {
  const TraceEvent* call = trace.call_of(copy);
  return trace.framework() == Framework::kCupy && call != nullptr && copy.bytes > kSmallCopyBytes &&
         trace.activity(copy) == Activity::kUpload &&
         starts_with_any(trace.site_of(*call).framework_operator, {"cupy.asarray", "cupy.array"});
}

/// An FFT copies the input that it would destroy, and its caller cannot prevent that.
bool is_part_of_fft(const LinkedTrace& trace, const TraceEvent& kernel) {
  const TraceEvent* call = trace.call_of(kernel);
  return call != nullptr && contains_any(trace.site_of(*call).framework_operator, {"fft"});
}

void mark_polls(const LinkedTrace& trace, std::vector<Cause>& causes) {
  std::vector<std::size_t> row;
  const auto end_row = [&] {
    if (row.size() <= kMostPolledInARow) {
      for (const std::size_t index : row) causes[index] = Cause::kSync;
    }
    row.clear();
  };
  for (const TraceEvent& event : trace.events()) {
    const Activity activity = trace.activity(event);
    if (activity == Activity::kDownload && event.bytes <= kPolledBytes) {
      // A framework's scalars cannot be merged into one copy, however many come in a row.
      const TraceEvent* call = trace.call_of(event);
      if (call != nullptr && trace.site_of(*call).framework != Framework::kNone)
        causes[trace.index_of(event)] = Cause::kSync;
      row.push_back(trace.index_of(event));
    } else if (is_stream_work(activity)) {
      end_row();
    }
  }
  end_row();
}

}  // namespace

bool is_conversion(std::string_view kernel) {
  // PyTorch's casts and `contiguous` are instances of its element-wise kernels.
  if (kernel.find("at::native::") != std::string_view::npos)
    return kernel.find("copy_kernel") != std::string_view::npos;
  const std::string words = words_of(short_name(kernel, 0));
  const auto has = [&](auto... parts) { return ((words.find(parts) != std::string::npos) || ...); };
  if (has("gemm", " matmul ", " conv ", " fprop ", " dgrad ", " wgrad ", " fused ", " ray ", " rays ",
          " gray ", " grey "))
    return false;
  return has(" convert", " conversion ", " cvt ", " widen", " narrow to ", " permute ", " transpose ",
             " interleave ", " deinterleave ", " cupy copy ") ||
         names_a_target_type(words) || casts_a_type(words);
}

bool changes_image_layout(std::string_view kernel) {
  return contains_any(kernel, {"nchwToNhwc", "nhwcToNchw"});
}

std::vector<Cause> causes_of(const LinkedTrace& trace, const std::vector<RoundTrip>& trips) {
  std::vector<Cause> by_label;
  for (const EventLabel& label : trace.trace().labels)
    by_label.push_back(cause_by_label(trace.trace(), label));
  const Windows faults = faults_of(trace.trace());

  std::vector<Cause> causes;
  causes.reserve(trace.events().size());
  for (const TraceEvent& event : trace.events()) {
    const Activity activity = trace.activity(event);
    if (activity == Activity::kKernel && meets(faults, event)) {
      causes.push_back(Cause::kFaultingKernel);
    } else if (by_label[event.label] == Cause::kConversion && is_part_of_fft(trace, event)) {
      causes.push_back(Cause::kCompute);
    } else if (activity == Activity::kUpload && event.bytes <= kPolledBytes &&
               trace.framework() == Framework::kJax) {
      // JAX uploads each Python number that an operator is given, which is a part of launching that.
      causes.push_back(Cause::kCompute);
    } else {
      causes.push_back(is_transfer(activity)
                           ? cause_of_copy(event.bytes, is_pageable(trace.trace().label_of(event)) ||
                                                            is_staged_by_cupy(trace, event))
                           : by_label[event.label]);
    }
  }
  for (const RoundTrip& trip : trips) {
    if (trip.is_needless())
      causes[trace.index_of(*trip.download)] = causes[trace.index_of(*trip.upload)] = Cause::kRoundTrip;
  }
  mark_polls(trace, causes);
  for (const TraceEvent& event : trace.events()) {
    const TraceEvent* call = is_transfer(trace.activity(event)) ? trace.call_of(event) : nullptr;
    if (call != nullptr && trace.kind(*call) == CallKind::kCopy &&
        causes[trace.index_of(event)] != Cause::kCompute)
      causes[trace.index_of(*call)] = causes[trace.index_of(event)];
  }
  return causes;
}

}  // namespace gtune
