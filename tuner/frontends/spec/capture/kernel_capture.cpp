#include "tuner/frontends/spec/capture/kernel_capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/interrupt.hpp"
#include "profiler/capture/code/cubin_symbols.hpp"
#include "tuner/frontends/spec/capture/replay.hpp"
#include "tuner/frontends/spec/draft/draft_program.hpp"

namespace gtune::spec::capture {
namespace {

namespace fs = std::filesystem;

/// A cubin does not record these, and they change its results. CuPy passes the last one.
constexpr std::array kGuessedOptions{"", "--use_fast_math", "-ftz=true"};

/// A repeated launch finds its answer in place, so an earlier launch goes first if it changes
/// clearly more.
std::vector<std::size_t> usable_recordings(const RecordedKernel& recorded) {
  struct Usable {
    std::size_t wanted = 0;
    std::ptrdiff_t regions = 0;
    std::uint64_t words = 0;
  };
  std::vector<Usable> usable;
  std::string failure;
  for (const std::size_t wanted : recorded.wanted) {
    const std::optional<RecordedLaunch> launch = LaunchFolder{recorded.recordings, wanted}.read();
    if (!launch) continue;
    if (failure.empty()) failure = launch->failure;
    if (!launch->failure.empty()) continue;
    Usable& one =
        usable.emplace_back(Usable{wanted, std::ranges::count_if(launch->regions, &Region::is_changed)});
    for (const Region& region : launch->regions) one.words += region.changed_words;
  }
  if (usable.empty()) throw InputError{!failure.empty() ? failure : recorded.why_missing};
  for (Usable& earlier : usable) {
    Usable& best = usable.front();
    if (earlier.regions > best.regions || earlier.words > best.words + best.words / 8)
      std::swap(best, earlier);
  }
  std::vector<std::size_t> order;
  std::ranges::transform(usable, std::back_inserter(order), &Usable::wanted);
  return order;
}

/// Values of both signs that are larger than any result. A maximum or a minimum ignores the NaNs with which a
/// sweep fills an output.
std::string extreme_fill(ElementType type) {
  if (is_integer(type)) return fmt::format("i % 2 * 2**{}", 8 * element_bytes(type) - 2);
  return fmt::format("(i % 2 * 2 - 1) * {}", type == ElementType::kF16 ? "6e4" : "1e38");
}

CapturedCall describe(const BuiltSource& source, const fs::path& recordings, std::size_t wanted) {
  const CallQuery query{SourceToParse::of(source.file, source.flags()), recordings, wanted};
  return ask_draft_program(kDescribeFlag, query).get<CapturedCall>();
}

/// One recording, and the sources that may match it.
class Attempt {
 public:
  Attempt(const RecordedKernel& recorded, std::size_t wanted, Device& device, Compiler& compiler,
          const HeavyKernel& kernel)
      : recorded_{recorded},
        wanted_{wanted},
        recording_{recorded.recordings, wanted},
        replayer_{device, kernel.gpu, compiler, recording_, kernel.typical_us} {}

  /// Throws InputError.
  void run(KernelCapture& capture) {
    for (const BuiltSource& source : recorded_.sources) {
      if (builds_.empty() || !builds_.back().has_original_code) try_to([&] { compile(source); });
    }
    if (!builds_.empty() && builds_.back().has_original_code)
      builds_.erase(builds_.begin(), builds_.end() - 1);
    if (!builds_.empty()) failure_.clear();
    for (CompiledSpec& build : builds_) {
      try_to([&] { prove(build, capture); });
      if (!capture.spec.empty()) return;
    }
    if (!failure_.empty()) throw InputError{failure_};
    throw InputError{recorded_.sources.at(0).file.string() +
                     " names it without defining it; give its own file with --source, or its macros with -D"};
  }

 private:
  /// Keeps the first reason.
  void try_to(const std::function<void()>& step) {
    throw_if_interrupted();
    try {
      step();
    } catch (const InputError& error) {
      if (failure_.empty()) failure_ = error.what();
    }
  }

  void compile(BuiltSource source) {
    if (has_device_runtime(symbols_of_cubin(read_or_empty(recording_.cubin()))))
      source.options.emplace_back("-rdc=true");
    const CapturedSpec plain{recorded_.spec, source, recording_.read().value().geometry,
                             describe(source, recorded_.recordings, wanted_)};
    if (plain.call.kernel.empty()) return;
    plain.link_data(recording_);
    for (const std::string option : kGuessedOptions) {
      CapturedSpec spec = plain;
      if (!option.empty()) spec.source.options.push_back(option);
      if (builds_.emplace_back(replayer_.compile(std::move(spec))).has_original_code ||
          source.compile_commands)
        return;
    }
  }

  [[nodiscard]] bool passes(const CompiledSpec& build) try {
    replayed_ = replayer_.replay(build);
    return replayed_.compiled.status == Status::kOk;
  } catch (const InputError& error) {
    replayed_.original = replayed_.compiled = {.status = Status::kInvalid, .reason = error.what()};
    return false;
  }

  /// As an `out` buffer starts as garbage, it also shows elements that a configuration leaves unwritten.
  void narrow_roles(CompiledSpec& build) {
    for (CapturedBuffer& buffer : build.spec.call.buffers) {
      if (!buffer.may_be_out) continue;
      const Replayed proved = replayed_;
      const CapturedBuffer recorded = buffer;
      const auto passes_as = [&](BufferRole role, std::string fill) {
        buffer.role = role;
        buffer.fill = std::move(fill);
        build.spec.link_data(recording_);
        return passes(build);
      };
      if (passes_as(BufferRole::kInOut, extreme_fill(buffer.type)) && passes_as(BufferRole::kOut, ""))
        continue;
      buffer = recorded;
      replayed_ = proved;
    }
  }

  /// A generated file would be gone with the recordings.
  void keep(fs::path& file, const fs::path& copy) const {
    if (!file.string().starts_with(recorded_.recordings.string())) return;
    write_private_file(copy, read_or_empty(file));
    file = copy;
  }

  void prove(CompiledSpec& build, KernelCapture& capture) {
    CapturedSpec& spec = build.spec;
    spec.link_data(recording_);
    if (!passes(build)) throw InputError{why_unproved(spec)};
    narrow_roles(build);
    spec.link_data(recording_);
    keep(spec.source.file, spec.data_folder() / "source.cu");
    if (spec.source.compile_commands)
      keep(*spec.source.compile_commands, spec.data_folder() / "compile_commands.json");
    capture.source = spec.source.file;
    const ChosenLaunch& launch = capture.kernel.launches.at(wanted_ - recorded_.wanted.front());
    capture.ordinal = launch.wanted.ordinal;
    capture.program_us = launch.duration_us;
    spec.call.remarks.push_back(
        fmt::format("This is launch {} of those with this grid and block.", capture.ordinal + 1));
    write_private_file(spec.file, spec.text());
    capture.spec = spec.file;
    capture.has_original_code = build.has_original_code;
    capture.replay_us = replayed_.original.timing.median_us;
    for (const fs::directory_entry& file : fs::directory_iterator{spec.data_folder()})
      capture.bytes += static_cast<std::int64_t>(file.file_size());
  }

  [[nodiscard]] std::string why_unproved(const CapturedSpec& spec) const {
    if (replayed_.original.status == Status::kOk) {
      return fmt::format(
          "{} gives other results than the program's code; rebuild the program, or give its flags "
          "with -D or --compile-commands. The difference: {}",
          spec.source.file.string(), replayed_.compiled.reason);
    }
    return fmt::format("a replay of the program's own code fails{}{}: {}",
                       spec.call.suspicion.empty() ? "" : ", since ", spec.call.suspicion,
                       replayed_.original.reason);
  }

  const RecordedKernel& recorded_;
  std::size_t wanted_;
  LaunchFolder recording_;
  Replayer replayer_;
  std::vector<CompiledSpec> builds_;
  Replayed replayed_;
  std::string failure_;
};

}  // namespace

void capture_kernel(const RecordedKernel& recorded, Device& device, Compiler& compiler,
                    KernelCapture& capture) {
  std::string failure;
  for (const std::size_t wanted : usable_recordings(recorded)) {
    try {
      return Attempt{recorded, wanted, device, compiler, capture.kernel}.run(capture);
    } catch (const std::exception& error) {
      fs::remove_all(CapturedSpec{recorded.spec}.data_folder());
      throw_if_interrupted();
      if (failure.empty()) failure = error.what();
    }
  }
  throw InputError{failure};
}

}  // namespace gtune::spec::capture
