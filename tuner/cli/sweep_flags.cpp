#include "tuner/cli/sweep_flags.hpp"

#include "tuner/cli/quantities.hpp"
#include "tuner/cli/shard_flag.hpp"

namespace gtune {
namespace {

WorkloadAxes axes_of(const Family& family, const SweepFlags& flags, UserInput& input) {
  WorkloadAxes axes{.settings = flags.workload.assignments_for(family).settings};
  axes.sizes = flags.workload.sizes_for(family);
  if (flags.input && as_user_family(family) != nullptr) {
    throw InputError{fmt::format("a {} names its own data, in a buffer's 'file', so --input does not apply",
                                 user_file_of(family).kind)};
  }
  axes.precisions = flags.workload.precisions_for(family);
  axes.batches = flags.workload.batch_list();
  if (flags.input) {
    Image image = flags.image.read(*flags.input);
    const std::vector<Size> own{{image.width, image.height}};
    if (!axes.sizes.empty() && axes.sizes != own) {
      throw InputError{
          fmt::format("--size differs from {}, which is {}x{}", *flags.input, image.width, image.height)};
    }
    axes.sizes = own;
    if (axes.precisions.empty()) axes.precisions = {image.precision};
    input = {image.precision, std::move(image.pixels)};
  }
  return axes;
}

Budget budget_of(const std::string& text) {
  if (as_integer(text)) return {parse_integer("--budget", text, 1, kMaxSpacePoints), {}};
  return {{}, parse_time_us("--budget", text, 0) / 1e6};
}

}  // namespace

Syntax SweepFlags::syntax() {
  return {"sweep",
          "Tune a family and store the winners",
          DatabaseUse::kOwn,
          {required({"family", &family, "", "A family from `gtune list`, or a spec file"}),
           device.gpu_flag("Use this GPU, or all for one of each model; never falls back to the CPU"),
           device.cpu_flag(),
           {"--size", &workload.sizes, "WxH,...",
            "Width first, as in 640x480 or 64x64x64; or 720p, 1080p, 4k, 8k [1920x1080]"},
           {"--precision", &workload.precisions, "P,...", "u8, f16, f32, f64 [all]"},
           {"--batch", &workload.batches, "N,...", "Images in one call [1,4,16]"},
           {"--memory", &workload.memory, "M,...",
            "device, pageable, staged, pinned, mapped, managed, prefetched [all]"},
           {"--set", &workload.sets, "NAME=V,...",
            "Values for a setting or a parameter; see `gtune list FAMILY`"},
           {"--input", &input, "FILE", "Also verify on this image, and time on it"},
           image.axes_flag(),
           {"--objective", &objective, "O", "throughput, latency, kernel or energy [throughput]"},
           {"--max-error", &max_error, "E",
            "The largest error against f64, as a fraction of the largest input: 1e-3 or 0.1%"},
           {"--max-latency", &max_latency, "T", "The longest that one call may take: 500us, 16ms"},
           {"--max-memory", &max_memory, "B",
            "The most GPU memory to use: 256MB, 2GiB; larger batches run in chunks"},
           {"--strategy", &strategy, "S", "auto, exhaustive or random [auto]"},
           {"--budget", &budget, "N|T",
            "Kernel configurations for each workload (200), or time for the kernel search (60s)"},
           {"--seed", &seed, "N", "The seed of the test data and the search [1]"},
           {"--cache", &cache, "C", "The state of the L2 cache before each call: warm or cold [warm]"},
           {"--shard", &shard, "I/N",
            "Search one of N parts; or slurm, for this task's; or finish, once they are imported"},
           {"--timeout", &timeout, "T", "The time limit for one trial, beyond what its size explains [10s]"},
           {"--compile-timeout", &compile_timeout, "T", "The time limit for one compile [60s]"},
           {"--no-counters", &no_counters, "", "Read no hardware counters"},
           {"--fresh", &fresh, "", "Measure again what is stored"},
           excluding("--shard", {"--dry-run", &dry_run, "", "Count the space, and measure nothing"}),
           {.name = "--arch",
            .value = &arch,
            .placeholder = "sm_XX",
            .help = "Also compile the space, and list registers and spills",
            .needs = "--dry-run"}}};
}

SweepOptions sweep_options(const Family& family, const SweepFlags& flags, const std::string& line) {
  const UserFile& file = user_file_of(family);
  SweepOptions options{.command = line,
                       .modes = file.modes,
                       .overrides = flags.workload.assignments_for(family).overrides,
                       .strategy = file.strategy,
                       .budget = file.budget,
                       .seed = parse_seed(flags.seed),
                       .fresh = flags.fresh,
                       .counters = !flags.no_counters};
  options.workloads =
      workloads_to_sweep(family, axes_of(family, flags, options.input), flags.input.has_value());
  if (flags.objective) options.objective = parse_name<Objective>("--objective", *flags.objective);
  if (options.objective == Objective::kKernel) options.modes = {MemoryMode::kDevice};
  if (!flags.workload.memory.empty()) options.modes = flags.workload.modes();
  if (flags.max_error) options.bounds.error = parse_fraction("--max-error", *flags.max_error);
  if (flags.max_latency) options.bounds.latency_us = parse_time_us("--max-latency", *flags.max_latency, 1);
  if (flags.max_memory) options.bounds.memory_bytes = parse_bytes("--max-memory", *flags.max_memory);
  if (flags.strategy) options.strategy = parse_name<Strategy>("--strategy", *flags.strategy);
  if (flags.budget) options.budget = budget_of(*flags.budget);
  if (flags.cache) options.cache = parse_name<Cache>("--cache", *flags.cache);
  if (flags.shard) options.shard = parse_shard(*flags.shard);
  options.finishes_shards = flags.shard == kFinishShards;
  // The shards have measured afresh.
  if (options.finishes_shards) options.fresh = false;
  if (flags.timeout) options.timeout_s = parse_time_us("--timeout", *flags.timeout, 1e6) / 1e6;
  if (flags.compile_timeout)
    options.compile_timeout_s = parse_time_us("--compile-timeout", *flags.compile_timeout, 1e6) / 1e6;
  options.stored = {.gpu = flags.device.gpu.value_or("0"),
                    .input = flags.input,
                    .input_axes = flags.image.axes,
                    .seed = options.seed,
                    .cache = options.cache,
                    .max_error = flags.max_error,
                    .max_latency = flags.max_latency,
                    .max_memory = flags.max_memory,
                    .finishing_command = finishing_command(options.command)};
  return options;
}

}  // namespace gtune
