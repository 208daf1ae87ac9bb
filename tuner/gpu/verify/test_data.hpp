// The contents of a spec's inputs and constant symbols for one call, in GPU memory.
#pragma once

#include <set>

#include "tuner/frontends/spec/buffer_data.hpp"
#include "tuner/frontends/spec/spec_family.hpp"
#include "tuner/gpu/verify/gpu_arrays.hpp"
#include "tuner/measure/checks.hpp"

namespace gtune {

struct TestInput {
  const spec::Buffer* buffer = nullptr;
  GpuArray array;
  std::optional<spec::Range> range;  ///< Within which its values lie, if they are random.
};

struct TestData {
  Workload workload;  ///< Its batch is the number of items that the arrays hold.
  std::map<std::string, TestInput> inputs;
  std::string name;  ///< For messages.
};

/// The inputs that may leave their range.
struct Variation {
  std::set<std::string> inputs;
  double outlier_unit = 1;
};

/// The highest value of this type in the range.
double top_of(spec::Range range, ElementType type);

/// The floating-point inputs for which the spec gives no `range`, `fill` or `file`.
std::set<std::string> free_inputs(const TestData& data);

/// Makes other data from that on which the trials are timed.
class TestDataMaker {
 public:
  /// `inputs` hold the first items of the signature's inputs. Throws InputError.
  TestDataMaker(const spec::SpecFamily& family, GpuArrays& arrays, const Workload& workload,
                const std::vector<runtime::Allocation>& inputs, std::uint64_t seed);

  [[nodiscard]] const TestData& timed() const { return timed_; }
  [[nodiscard]] TestData first_item() const;

  /// One item. Only the inputs in `varied` leave their range. Each round has other values, and its
  /// extremes in other places. Redrawn data has those from its second round on. Throws InputError if the data
  /// cannot be made at that size.
  [[nodiscard]] TestData further(Workload workload, DataKind kind, const Variation& varied, int round) const;

  /// With every floating-point input changed as probes::Nudge says, within its range.
  [[nodiscard]] TestData nudged(TestData data, std::uint64_t seed, double factor, double step) const;

 private:
  [[nodiscard]] GpuArray unchanged_at(const spec::Buffer& buffer, const Workload& workload) const;

  const spec::SpecFamily& family_;
  GpuArrays& arrays_;
  std::uint64_t seed_;
  TestData timed_;
};

}  // namespace gtune
