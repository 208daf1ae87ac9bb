// `apply` as a filter of raw frames, from standard input to standard output.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <system_error>

#include "common/phrases.hpp"
#include "common/text.hpp"
#include "common/units.hpp"
#include "tuner/cli/applier.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/json_output.hpp"
#include "tuner/cli/quantities.hpp"
#include "tuner/cli/table.hpp"
#include "tuner/images/numbers.hpp"

namespace gtune {
namespace {

Workload workload_of_stream(const Invocation& invocation) {
  const Flags& flags = invocation.flags;
  const std::vector<std::string> sizes = split_lists(flags.sizes);
  const std::vector<std::string> precisions = split_lists(flags.precisions);
  if (sizes.size() != 1) throw InputError{"raw frames on standard input need one --size, as in --size 1080p"};
  if (precisions.size() > 1) throw InputError{"raw frames have one --precision"};
  if (flags.output.value_or("-") != "-")
    throw InputError{"raw frames go to standard output; use -o - and redirect it"};
  const ElementType precision =
      precisions.empty() ? ElementType::kU8 : parse_precision("--precision", precisions[0]);
  Workload workload = workload_to_apply(invocation, parse_size(sizes[0]), precision, 1);

  const Signature signature = invocation.family().signature(workload);
  if (signature.inputs.size() != 1 || flags.second_input)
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

}  // namespace

Exit run_apply_stream(const Invocation& invocation) {
  const Workload workload = workload_of_stream(invocation);
  check_inputs_stay(invocation.flags);
  const Signature signature = invocation.family().signature(workload);
  const BufferSpec& out = signature.outputs.front();
  const bool is_image = makes_images(invocation.family(), workload);
  if (is_image && isatty(STDOUT_FILENO) != 0)
    throw InputError{"standard output is a terminal; pipe the raw frames on, or redirect them"};
  // With a pipe's usual 64 KB, both ends would sleep 32 times in a 1080p frame.
  for (const int pipe : {STDIN_FILENO, STDOUT_FILENO}) fcntl(pipe, F_SETPIPE_SZ, 1 << 20);

  Applier applier{invocation, invocation.family().adapted(workload, {})};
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
             invocation.flags.json
                 ? apply_json("-", applier, frames, nullptr)
                 : fmt::format("{}: {}.\n", counted(frames, "frame"), applier.description()));
  return Exit::kDone;
}

}  // namespace gtune
