#include "tuner/frontends/spec/spec_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/common/portable.hpp"
#include "tuner/frontends/spec/argument_layout.hpp"
#include "tuner/frontends/spec/scope.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/frontends/spec/types.hpp"

namespace gtune::spec {
namespace {

/// As cudaMalloc aligns.
constexpr std::size_t kScratchAlignment = 256;

std::size_t rounded_up(std::size_t bytes, std::size_t alignment) {
  return divide_up(bytes, alignment) * alignment;
}

/// One launch, with all but its pointers filled in.
struct Step {
  runtime::Kernel kernel;
  runtime::Geometry geometry;
  Bytes arguments;
  std::vector<std::size_t> starts;
  std::vector<std::pair<std::size_t, std::size_t>> pointers;  ///< Where each goes, and its buffer.
};

/// Where a buffer lies among a job's.
struct Place {
  BufferRole role = BufferRole::kConstant;
  std::size_t index = 0;  ///< Among the inputs or the outputs; for scratch, an offset.
  std::size_t bytes = 0;
};

struct Schedule {
  std::vector<Place> places;
  std::size_t scratch_bytes = 0;
  std::vector<std::size_t> zeroed;
  std::vector<Swap> copies_in;  ///< To the first from the second, as `copies_back`.
  std::vector<Step> steps;
  std::vector<Swap> copies_back;

  void enqueue(runtime::Backend& backend, const runtime::Buffers& buffers, std::size_t item,
               runtime::Stream stream) const {
    const auto address = [&](std::size_t buffer) -> std::byte* {
      const auto& [role, index, bytes] = places[buffer];
      if (role == BufferRole::kScratch) return buffers.scratch + item * scratch_bytes + index;
      return (role == BufferRole::kIn ? const_cast<std::byte*>(buffers.inputs[index])
                                      : buffers.outputs[index]) +
             item * bytes;
    };
    for (const std::size_t buffer : zeroed) backend.zero(address(buffer), places[buffer].bytes, stream);
    const auto copy = [&](const std::vector<Swap>& copies) {
      for (const auto& [to, from] : copies)
        backend.copy(address(to), address(from), places[to].bytes, stream);
    };
    copy(copies_in);
    Bytes arguments;
    std::vector<void*> starts;
    for (const Step& step : steps) {
      arguments = step.arguments;
      for (const auto& [at, buffer] : step.pointers) {
        const std::byte* pointer = address(buffer);
        std::memcpy(&arguments[at], static_cast<const void*>(&pointer), sizeof pointer);
      }
      starts.clear();
      for (const std::size_t at : step.starts) starts.push_back(&arguments[at]);
      backend.launch_packed(step.kernel, step.geometry, starts.data(), stream);
    }
    copy(copies_back);
  }
};

Schedule with_buffers_placed(const Spec& spec, Frame& frame) {
  Schedule schedule;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  for (const Buffer& buffer : spec.buffers) {
    Place place{
        buffer.role, buffer.is_output() ? outputs++ : inputs,
        static_cast<std::size_t>(elements_of(buffer, frame)) * element_bytes(type_in(buffer.type, frame))};
    inputs += buffer.is_input() ? 1 : 0;
    if (buffer.role == BufferRole::kScratch) {
      place.index = schedule.scratch_bytes;
      schedule.scratch_bytes += rounded_up(place.bytes + kScratchGuardBytes, kScratchAlignment);
    }
    if (buffer.is_zeroed) schedule.zeroed.push_back(schedule.places.size());
    if (buffer.copy_of) schedule.copies_in.emplace_back(schedule.places.size(), *buffer.copy_of);
    schedule.places.push_back(place);
  }
  return schedule;
}

class Scheduler {
 public:
  Scheduler(const Spec& spec, Frame frame, const Layouts& layouts)
      : spec_{spec}, frame_{std::move(frame)}, layouts_{layouts}, held_(spec.buffers.size()) {
    std::iota(held_.begin(), held_.end(), 0);
  }

  Schedule run(const Program& program) {
    schedule_ = with_buffers_placed(spec_, frame_);
    repeat(program.laps, slot::kLap, [&] {
      for (std::size_t number = 0; number < program.launches.size(); ++number) {
        const Launch& launch = program.launches[number];
        const runtime::Kernel kernel{"", kernel_of(spec_, launch, frame_)};
        repeat(launch.steps, slot::kStep, [&] { add_step(launch, number, kernel); });
      }
    });
    bring_results_home();
    return std::move(schedule_);
  }

 private:
  void repeat(const Repetition& repetition, std::size_t counter, const std::function<void()>& body) {
    const std::int64_t times = repetition.times ? repetition.times->whole(frame_) : 1;
    if (times < 0) repetition.times->refuse("it repeats less than no times");
    for (std::int64_t i = 0; i < times; ++i) {
      if (++repeats_ > 2 * kMaxLaunches || std::ssize(schedule_.steps) >= kMaxLaunches)
        refuse(spec_.file.string(), fmt::format("a call may make at most {} launches", kMaxLaunches));
      frame_.values[counter] = i;
      body();
      if (repetition.swap) std::swap(held_[repetition.swap->first], held_[repetition.swap->second]);
    }
  }

  runtime::Extent extent(const std::vector<Expression>& sides, const std::array<std::int64_t, 3>& limits) {
    std::array<unsigned, 3> lengths{1, 1, 1};
    for (std::size_t i = 0; i < sides.size(); ++i) {
      const std::int64_t length = sides[i].whole(frame_);
      if (length < 1 || length > limits.at(i))
        sides[i].refuse(fmt::format("a GPU takes from 1 to {} on this side, not {}", limits.at(i), length));
      lengths.at(i) = static_cast<unsigned>(length);
    }
    return {lengths[0], lengths[1], lengths[2]};
  }

  void add_step(const Launch& launch, std::size_t number, const runtime::Kernel& kernel) {
    constexpr std::int64_t kMostThreads = 1024;
    Step step{kernel,
              {extent(launch.grid, {INT32_MAX, runtime::kMaxGridSide, runtime::kMaxGridSide}),
               extent(launch.block, {kMostThreads, kMostThreads, 64})}};
    const runtime::Extent& block = step.geometry.block;
    if (const std::int64_t threads = std::int64_t{block.x} * block.y * block.z; threads > kMostThreads)
      refuse(launch.origin, fmt::format("a block has at most {} threads, not {}", kMostThreads, threads));
    const std::int64_t shared_bytes = launch.shared_bytes ? launch.shared_bytes->whole(frame_) : 0;
    if (shared_bytes < 0 || shared_bytes > INT32_MAX)
      launch.shared_bytes->refuse("no GPU has that much shared memory");
    step.geometry.shared_bytes = static_cast<std::size_t>(shared_bytes);
    step.geometry.is_cooperative = launch.is_cooperative;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i)
      pack(launch.arguments[i], layout_of(launch, layout_name(number, i), launch.arguments[i]), step);
    schedule_.steps.push_back(std::move(step));
  }

  [[nodiscard]] ArgumentLayout layout_of(const Launch& launch, const std::string& name,
                                         const Argument& argument) const {
    if (!layouts_.contains(name)) return layout_by_c_rules(argument, frame_);
    if (auto layout = layout_by_compiler(argument, frame_, layouts_.at(name))) return std::move(*layout);
    refuse(launch.origin, argument.label + " has bit fields; give those that share a word as one integer");
  }

  void pack(const Argument& argument, const ArgumentLayout& layout, Step& step) {
    const std::size_t start = step.starts.emplace_back(rounded_up(step.arguments.size(), sizeof(void*)));
    step.arguments.resize(start + layout.bytes);
    auto offset = layout.offsets.begin();
    for (const Argument* leaf : leaves_of(argument)) {
      const std::size_t at = start + *offset++;
      if (const auto* pointer = std::get_if<Pointer>(&leaf->form); pointer != nullptr && pointer->buffer)
        step.pointers.emplace_back(at, held_[*pointer->buffer]);
      if (const auto* scalar = std::get_if<Scalar>(&leaf->form)) {
        try {
          store(scalar->value(frame_), type_in(scalar->type, frame_), &step.arguments[at]);
        } catch (const expression::Fault& fault) {
          scalar->value.refuse(fault.what());
        }
      }
    }
  }

  /// After an odd number of swaps an output's name holds scratch. One with no contents of its own can start
  /// there instead.
  void bring_results_home() {
    for (std::size_t buffer = 0; buffer < held_.size(); ++buffer) {
      if (held_[buffer] == buffer) continue;
      if (spec_.buffers[buffer].role == BufferRole::kInOut)
        schedule_.copies_back.emplace_back(buffer, held_[buffer]);
      if (spec_.buffers[buffer].role == BufferRole::kOut)
        std::swap(schedule_.places[buffer], schedule_.places[held_[buffer]]);
    }
  }

  const Spec& spec_;
  Frame frame_;
  const Layouts& layouts_;
  std::vector<std::size_t> held_;  ///< The buffer that each name stands for, after the swaps so far.
  std::int64_t repeats_ = 0;
  Schedule schedule_;
};

}  // namespace

std::map<std::string, std::size_t> scratch_guards_of(const Spec& spec, Frame frame) {
  const std::vector<Place> places = with_buffers_placed(spec, frame).places;
  std::map<std::string, std::size_t> guards;
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i].role == BufferRole::kScratch)
      guards[spec.buffers[i].name] = places[i].index + places[i].bytes;
  }
  return guards;
}

Signature signature_of(const Spec& spec, Frame frame) {
  Signature signature;
  for (const Buffer& buffer : spec.buffers) {
    if (!buffer.is_input() && !buffer.is_output()) continue;
    const BufferSpec described{buffer.name, type_in(buffer.type, frame), elements_of(buffer, frame)};
    if (buffer.role == BufferRole::kInOut)
      signature.in_place.push_back({signature.inputs.size(), signature.outputs.size()});
    if (buffer.is_input()) signature.inputs.push_back(described);
    if (buffer.is_output()) signature.outputs.push_back(described);
  }
  return signature;
}

runtime::Job job_of(const Spec& spec, const Program& program, Frame frame, const Layouts& layouts) {
  const Signature signature = signature_of(spec, frame);
  runtime::Job job{.in_place = signature.in_place};
  for (const BufferSpec& input : signature.inputs) job.input_bytes.push_back(input.bytes());
  for (const BufferSpec& output : signature.outputs) job.output_bytes.push_back(output.bytes());
  try {
    for (const Rule& rule : spec.constraints) {
      if (&program == &spec.program && !rule.test.holds(frame))
        rule.test.refuse("the constraint does not hold");
    }
    const auto schedule =
        std::make_shared<const Schedule>(Scheduler{spec, std::move(frame), layouts}.run(program));
    if (schedule->steps.empty()) refuse(spec.file.string(), "nothing is launched");
    job.scratch_bytes = schedule->scratch_bytes;
    job.enqueue = [schedule](runtime::Backend& backend, const runtime::Buffers& buffers, std::int64_t items,
                             runtime::Stream stream) {
      for (std::size_t item = 0; item < static_cast<std::size_t>(items); ++item)
        schedule->enqueue(backend, buffers, item, stream);
    };
  } catch (const InputError& error) {
    job.refusal = error.what();
  }
  return job;
}

}  // namespace gtune::spec
