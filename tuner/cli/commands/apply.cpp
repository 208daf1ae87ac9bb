#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "common/output_file.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "tuner/apply/applier.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/json.hpp"
#include "tuner/images/filtering.hpp"
#include "tuner/images/numbers.hpp"

namespace gtune {
namespace {

struct ApplyFlags : Syntax {
  ApplyFlags() : Syntax{"apply", "Run the winner, or the default, on images, arrays or a stream of frames"} {}

  const FlagText& family = add_text(required({"family", "", "What to run: a family or a spec file"}));
  const FlagList& inputs = add_list({"in", "",
                                     "One file for each input: PNG, JPEG, PGM, BMP or .npy, and only .npy "
                                     "for a spec; - for raw frames on standard input"});
  const FlagList& outputs = add_list({"-o,--output", "OUT",
                                      "Images: .png, .pgm, .ppm or .npy. Numbers: .npy, .csv or - [-]. Raw "
                                      "frames: -. A spec: one .npy for each output"});
  WorkloadFlags workload{
      .sizes = add_list({"--size", "WxH", "Of raw frames, or for a spec [from its inputs]"}),
      .precisions = add_list({"--precision", "P", "Of raw frames [u8], or for a spec [from its inputs]"}),
      .sets = add_list({"--set", "NAME=V", "A setting, such as rounds=3"})};
  ImageFlags image{*this};
  DeviceFlags device{*this};

  /// A built-in family's only output.
  [[nodiscard]] std::string output() const { return outputs.empty() ? "-" : outputs.front(); }
};

/// `numbers` is null unless they are printed.
std::string apply_json(const std::vector<std::string>& outputs, const Applier& applier, std::int64_t images,
                       const Numbers* numbers = nullptr) {
  Json json{{"output", outputs.front()},
            {"outputs", outputs},
            {"device", applier.device()},
            {"workload", applier.workload()},
            {"config", applier.config()},
            {"tuned", applier.is_tuned()},
            {"images", images}};
  for (std::int64_t i = 0; numbers != nullptr && i < images * numbers->per_plane; ++i) {
    const double value = element_at(numbers->elements.data(), numbers->type, i);
    json["values"][i / numbers->per_plane].push_back(
        is_integer(numbers->type) ? Json(static_cast<std::uint64_t>(value)) : Json(value));
  }
  return text_of(json);
}

std::map<std::string, std::vector<Value>> settings_to_apply(const ApplyFlags& flags, const Family& family) {
  Assignments assignments = flags.workload.assignments_for(family);
  if (!assignments.overrides.empty())
    throw InputError{"apply takes only settings, which change the result; parameters come from the winner"};
  for (const auto& [setting, values] : assignments.settings) {
    if (values.size() > 1) throw InputError{"apply takes one value for " + setting};
  }
  return std::move(assignments.settings);
}

std::optional<std::string> typed_value(const ApplyFlags& flags, const std::string& setting) {
  for (const std::string& assignment : flags.workload.sets) {
    if (assignment.starts_with(setting + '='))
      return split_lists({assignment.substr(setting.size() + 1)}).front();
  }
  return std::nullopt;
}

Workload workload_to_apply(const ApplyFlags& flags, const Family& family, const Size& size,
                           ElementType precision, std::int64_t images) {
  const auto settings = settings_to_apply(flags, family);
  Workload workload = workloads_of(family, {{size}, settings, {precision}, {images}}).front();
  for (const auto& [setting, values] : settings) {
    if (!workload.settings.contains(setting)) {
      throw InputError{fmt::format("{} does not apply to {}, which is {}", setting, flags.inputs.front(),
                                   name(precision))};
    }
  }
  for (const Setting& setting : family.description().settings) {
    if (setting.refuse_test_data) setting.refuse_test_data(typed_value(flags, setting.name));
  }
  if (family.signature(workload).outputs.size() != 1)
    throw InputError{family.name() + " has several outputs, so it cannot be applied to a file"};
  return workload;
}

/// Refuses an output that `apply` also reads: an input, a filter or a curve.
void check_inputs_stay(const ApplyFlags& flags) {
  FlagList inputs = flags.inputs;
  if (inputs.front() == "-") inputs.front() = "/dev/stdin";
  for (const std::string& assignment : flags.workload.sets)
    std::ranges::move(split_lists({assignment.substr(assignment.find('=') + 1)}), std::back_inserter(inputs));
  const std::string output = flags.output();
  check_not_among(output == "-" ? "/dev/stdout" : output, inputs, "is an input of this command");
}

Exit apply_to_images(const Invocation& invocation, const ApplyFlags& flags, const WinnerSource& source) {
  const Family& family = source.family.get();
  if (!flags.workload.sizes.empty() || !flags.workload.precisions.empty())
    throw InputError{"--size and --precision describe raw frames, which are read from standard input as -"};
  check_inputs_stay(flags);
  Image image = flags.image.read(flags.inputs.front());
  if (std::ranges::count(family.description().precisions, image.precision) == 0)
    throw InputError{fmt::format("{} is {}, in which {} does not work", flags.inputs.front(),
                                 type_name(image), family.name())};
  Workload workload =
      workload_to_apply(flags, family, {image.width, image.height}, image.precision, image.planes);
  const std::size_t wanted = family.signature(workload).inputs.size();
  if (wanted != flags.inputs.size())
    throw InputError{fmt::format("{} takes {}", family.name(), counted(wanted, "input file"))};
  Bytes joined = wanted > 1 ? image.pixels : Bytes{};
  for (const std::string& file : std::span{flags.inputs}.subspan(1)) {
    const Image other = flags.image.read(file);
    require_alike(flags.inputs.front(), image, file, other);
    joined.insert(joined.end(), other.pixels.begin(), other.pixels.end());
  }

  const bool is_image = makes_images(family, workload);
  const std::string output = flags.output();
  if (is_image && flags.outputs.empty()) throw InputError{"--output is required, as in -o result.png"};
  if (is_image) check_writable(image, output);
  if (!is_image && output != "-") check_numbers_writable(output);

  if (!is_image) widen_for_sums(image);
  workload.precision = image.precision;

  const Adaptation adaptation = family.adapted(workload, traits_of(image));
  Applier applier{source, adaptation, invocation.devices.open(flags.device.choice()), print_note};
  const std::span<const std::byte> inputs = wanted > 1 ? joined : planes_to_filter(image, adaptation);
  const BufferSpec out = family.signature(workload).outputs.front();
  Numbers result{out.type, out.elements(), image.origin.axes, applier(inputs)};
  refuse_overflow(flags.inputs.front(), inputs, image.precision, result);
  if (is_image) {
    take_result(image, adaptation, std::move(result.elements));
    write_image(image, output);
  } else if (output != "-") {
    write_numbers(result, output);
  }

  if (invocation.json) {
    fmt::print("{}", apply_json({output}, applier, image.planes, output == "-" ? &result : nullptr));
  } else {
    fmt::print("{}", output == "-" ? to_text(result)
                                   : fmt::format("Wrote {}: {}.\n", output, applier.description()));
  }
  return Exit::kDone;
}

Workload workload_of_stream(const ApplyFlags& flags, const Family& family) {
  const std::vector<std::string> sizes = split_lists(flags.workload.sizes);
  const std::vector<std::string> precisions = split_lists(flags.workload.precisions);
  if (sizes.size() != 1) throw InputError{"raw frames on standard input need one --size, as in --size 1080p"};
  if (precisions.size() > 1) throw InputError{"raw frames have one --precision"};
  if (flags.output() != "-") throw InputError{"raw frames go to standard output; use -o - and redirect it"};
  const ElementType precision =
      precisions.empty() ? ElementType::kU8 : parse_precision("--precision", precisions[0]);
  Workload workload = workload_to_apply(flags, family, parse_size(sizes[0]), precision, 1);

  const Signature signature = family.signature(workload);
  if (signature.inputs.size() != 1 || flags.inputs.size() != 1)
    throw InputError{
        fmt::format("a stream is one input, and {} takes {}", workload.family, signature.inputs.size())};
  if (signature.inputs[0].bytes() > kMaxImageFileBytes) {
    throw InputError{fmt::format("a frame of {} is above the limit of {} GiB",
                                 format_bytes(static_cast<std::int64_t>(signature.inputs[0].bytes())),
                                 kMaxImageFileBytes >> 30U)};
  }
  return workload;
}

void write_at_once(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() || std::fflush(stdout) != 0)
    throw std::system_error{errno, std::generic_category(), "cannot write to standard output"};
}

Exit apply_to_stream(const Invocation& invocation, const ApplyFlags& flags, const WinnerSource& source) {
  const Family& family = source.family.get();
  const Workload workload = workload_of_stream(flags, family);
  check_inputs_stay(flags);
  const Signature signature = family.signature(workload);
  const BufferSpec& out = signature.outputs.front();
  const bool is_image = makes_images(family, workload);
  if (is_image && isatty(STDOUT_FILENO) != 0)
    throw InputError{"standard output is a terminal; pipe the raw frames on, or redirect them"};
  // With a pipe's usual 64 KB, both ends would sleep 32 times in a 1080p frame.
  for (const int pipe : {STDIN_FILENO, STDOUT_FILENO}) fcntl(pipe, F_SETPIPE_SZ, 1 << 20);

  Applier applier{source, family.adapted(workload, {}), invocation.devices.open(flags.device.choice()),
                  print_note};
  Bytes frame(signature.inputs.front().bytes());
  std::int64_t frames = 0;
  std::size_t got = 0;
  // One frame at a time, so that a live source is never held back.
  for (; (got = std::fread(frame.data(), 1, frame.size(), stdin)) == frame.size(); ++frames) {
    const Numbers result{out.type, out.elements(), Axes::kGrey, applier(frame)};
    refuse_overflow(fmt::format("frame {}", frames + 1), frame, workload.precision, result);
    write_at_once(is_image ? as_text(result.elements) : std::string_view{to_text(result)});
  }
  if (std::ferror(stdin) != 0)
    throw InputError{"cannot read standard input: " + std::generic_category().message(errno)};
  if (got > 0) {
    throw InputError{
        fmt::format("the input ended after {} of the {} bytes of frame {}; the {} before it were written. "
                    "Check --size, and that the frames are raw and grey (ffmpeg: -f rawvideo -pix_fmt gray)",
                    got, frame.size(), frames + 1, frames)};
  }
  fmt::print(stderr, "{}",
             invocation.json ? apply_json({"-"}, applier, frames)
                             : fmt::format("{}: {}.\n", counted(frames, "frame"), applier.description()));
  return Exit::kDone;
}

template <class T>
std::optional<T> at_most_one(const std::vector<T>& values, const std::string& flag) {
  if (values.size() > 1) throw InputError{"apply takes one value for " + flag};
  return values.empty() ? std::nullopt : std::optional{values.front()};
}

Exit apply_to_arrays(const Invocation& invocation, const ApplyFlags& flags, const WinnerSource& source) {
  const UserFamily& family = *source.family.user;
  if (flags.image.axes)
    throw InputError{"--axes describes pictures, and the inputs of " + family.name() + " are plain arrays"};
  ArrayCall call = read_call(
      family,
      {flags.inputs, flags.outputs, at_most_one(flags.workload.sizes_for(family), "--size"),
       at_most_one(flags.workload.precisions_for(family), "--precision"), settings_to_apply(flags, family)},
      print_note);
  Applier applier{source,
                  {call.workload},
                  invocation.devices.open_for(family, flags.device.choice()),
                  print_note,
                  std::move(call.constants)};
  write_outputs(call, flags.outputs, applier(call.inputs));
  fmt::print("{}", invocation.json ? apply_json(flags.outputs, applier, 1)
                                   : fmt::format("Wrote {}: {}.\n", fmt::join(flags.outputs, ", "),
                                                 applier.description()));
  return Exit::kDone;
}

Exit run_apply(const Invocation& invocation, const ApplyFlags& flags) {
  const WinnerSource source = invocation.winner_source(flags.family);
  if (source.family.user) return apply_to_arrays(invocation, flags, source);
  if (flags.inputs.empty()) throw InputError{"in is required"};
  if (flags.outputs.size() > 1)
    throw InputError{source.family.get().name() + " has one output, so give --output once"};
  return (flags.inputs.front() == "-" ? apply_to_stream : apply_to_images)(invocation, flags, source);
}

}  // namespace

Subcommand apply_command() { return subcommand(run_apply); }

}  // namespace gtune
