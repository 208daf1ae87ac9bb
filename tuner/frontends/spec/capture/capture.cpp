#include "tuner/frontends/spec/capture/capture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/child.hpp"
#include "common/files.hpp"
#include "common/interrupt.hpp"
#include "common/private_folder.hpp"
#include "tuner/frontends/spec/capture/cpp_names.hpp"
#include "tuner/frontends/spec/capture/kernel_capture.hpp"
#include "tuner/frontends/spec/draft/draft_program.hpp"
#include "tuner/frontends/spec/spec_file.hpp"
#include "tuner/profile/program.hpp"
#include "tuner/profile/recording.hpp"

namespace gtune::spec::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char* kIgnoreFile = ".gitignore";
/// The second pattern matches the recordings, which remain if gtune is killed.
constexpr std::string_view kIgnored = "*.bin\n/gtune-*/\n";

bool has_no_captures(const fs::path& folder) {
  std::error_code unreadable;
  return std::ranges::all_of(
      fs::directory_iterator{folder, unreadable}, [](const fs::directory_entry& entry) {
        return entry.path().filename() == kIgnoreFile && read_or_empty(entry) == kIgnored;
      });
}

/// Users edit the specs, so an earlier capture is never replaced.
void make_private_folder(const fs::path& folder) {
  std::error_code failure;
  if (fs::exists(folder, failure) && !(fs::is_directory(folder) && has_no_captures(folder)))
    throw InputError{folder.string() + " exists already; remove it, or name another folder with -o"};
  fs::create_directories(folder, failure);
  if (!failure) fs::permissions(folder, fs::perms::owner_all, failure);
  if (failure)
    throw InputError{fmt::format("cannot make the folder {}: {}", folder.string(), failure.message())};
  write_private_file(folder / kIgnoreFile, kIgnored);
}

std::string why_missing(const Ending& first, const Ending& second) {
  if (second.signal != 0)
    return fmt::format("the second run was ended by signal {} before this launch", second.signal);
  if (second.exit_status != first.exit_status) {
    return fmt::format(
        "the second run exited with status {} before this launch; the program must be able to run twice in a "
        "row",
        second.exit_status);
  }
  return "the second run made no direct launch with its grid and block; a kernel in a CUDA graph cannot be "
         "captured, so launch it once without the graph, and give both runs the same input";
}

class ProgramCapture {
 public:
  ProgramCapture(const CaptureRequest& request, const Notify& notify)
      : request_{request}, notify_{notify}, work_{request.folder} {}

  std::vector<KernelCapture> run(const Devices& devices) {
    find_kernels();
    if (record_.launches.empty()) return captures_;
    record();
    const std::unique_ptr<Compiler> compiler = start_compilers();
    const std::vector<DeviceInfo> gpus = devices.gpus();
    std::map<std::ptrdiff_t, OpenDevice> open;
    for (auto& [index, recorded] : recorded_) {
      KernelCapture& capture = captures_[index];
      const auto gpu = std::ranges::find(gpus, capture.kernel.gpu.uuid, &DeviceInfo::uuid);
      const std::ptrdiff_t ordinal = gpu != gpus.end() ? gpu - gpus.begin() : 0;
      if (!open.contains(ordinal)) open.emplace(ordinal, devices.open({static_cast<int>(ordinal)}));
      const OpenDevice& device = open.at(ordinal);
      capture.kernel.gpu = device.info;
      notify_("Replaying " + parts_of_kernel(capture.kernel.name).identifier + ".");
      try {
        throw_if_interrupted();
        const GpuLock lock{device.info};
        capture_kernel(recorded, *device.device, *compiler, capture);
      } catch (const std::exception& error) {
        capture.failure = error.what();
      }
    }
    return captures_;
  }

 private:
  /// With these, CuPy compiles its kernels again, and saves their sources.
  [[nodiscard]] std::vector<std::string> environment() const {
    return {"CUPY_CACHE_DIR=" + generated().string(), "CUPY_CACHE_SAVE_CUDA_SOURCE=1"};
  }
  [[nodiscard]] fs::path generated() const { return work_.path() / "generated"; }

  void find_kernels() {
    notify_("The program will run twice. This first run finds its heavy kernels.");
    if (fs::is_fifo("/dev/stdin"))
      notify_(
          "Only the first run can read from a pipe. If the program needs its input, give it with < FILE.");
    const auto start = std::chrono::steady_clock::now();
    const Profile profile = record_program(
        {.command = request_.command, .environment = environment(), .hides_output = request_.is_quiet});
    // A snapshot waits for the GPU, whose work took no longer than this.
    constexpr std::int64_t kSecondsToCopy = 120;
    record_.most_seconds =
        kSecondsToCopy +
        std::chrono::ceil<std::chrono::seconds>(std::chrono::steady_clock::now() - start).count();
    first_ending_ = profile.ending;
    if (first_ending_.signal != 0)
      throw InputError{fmt::format("the program was ended by signal {}", first_ending_.signal)};
    for (const std::string& warning : profile.trace.warnings) notify_("Warning: " + warning);
    if (profile.ending.exit_status != 0)
      notify_(fmt::format("The program exited with status {}.", profile.ending.exit_status));
    const SourceSearch sources{request_.hints, request_.command.at(0), generated()};
    for (HeavyKernel& kernel : heavy_kernels(profile.trace, request_.kernels))
      plan(std::move(kernel), sources);
    if (captures_.empty()) throw InputError{"the program launched no kernel"};
  }

  void plan(HeavyKernel kernel, const SourceSearch& sources) {
    const std::string identifier = parts_of_kernel(kernel.name).identifier;
    KernelCapture& capture = captures_.emplace_back(KernelCapture{std::move(kernel)});
    RecordedKernel recorded{.recordings = work_.path(), .sources = sources.mentioning(identifier)};
    if (recorded.sources.empty()) {
      capture.failure =
          "no source was found for it; unless it is a library's, give --source or --compile-commands";
      return;
    }
    if (capture.kernel.launches.empty()) {
      capture.failure = "it launches child kernels from inside a CUDA graph";
      return;
    }
    for (const ChosenLaunch& launch : capture.kernel.launches) {
      recorded.wanted.push_back(record_.launches.size());
      record_.launches.push_back(launch.wanted);
    }
    recorded.spec = request_.folder / (unique_name(family_name_from(identifier), names_) + ".toml");
    recorded_.emplace(captures_.size() - 1, std::move(recorded));
  }

  void record() {
    const fs::path library = injected_library("libgtune-record.so");

    notify_("Running the program again, with its output discarded, to record those kernels.");
    record_.most_bytes = request_.most_bytes;
    write_request(work_.path(), record_);
    std::vector<std::string> variables = environment();
    variables.push_back("CUDA_INJECTION64_PATH=" + library.string());
    variables.push_back(std::string{kRecordFolderVariable} + "=" + work_.path().string());
    const Ending ending = run_program({.command = request_.command, .environment = variables, .quiet = true});
    for (auto& [index, recorded] : recorded_) recorded.why_missing = why_missing(first_ending_, ending);
  }

  const CaptureRequest& request_;
  const Notify& notify_;
  PrivateFolder work_;  ///< It is in the output folder, because a temporary folder may be small.
  Ending first_ending_;
  RecordRequest record_;
  std::vector<KernelCapture> captures_;
  std::map<std::size_t, RecordedKernel> recorded_;  ///< By position in `captures_`.
  std::set<std::string> names_;
};

}  // namespace

std::vector<KernelCapture> capture_program(const CaptureRequest& request, const Devices& devices,
                                           const Notify& notify) {
  require_draft_program();
  require_valid(request.hints);
  make_private_folder(request.folder);
  return ProgramCapture{request, notify}.run(devices);
}

}  // namespace gtune::spec::capture
