#include "tuner/frontends/program/workbench.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "common/files.hpp"
#include "common/shell.hpp"
#include "common/text.hpp"
#include "db/location.hpp"
#include "tuner/frontends/program/build_commands.hpp"
#include "tuner/frontends/spec/capture/cpp_names.hpp"

namespace gtune::program {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> texts_of(const Recipe& recipe) {
  std::vector<std::string> texts{recipe.build, recipe.check.value_or("")};
  for (const CommandLine& command : recipe.commands) texts.push_back(command_of_words(command));
  return texts;
}

/// Every run reads standard input from its start, if that is a file.
fs::path program_input() {
  std::error_code closed;
  return fs::is_regular_file("/dev/stdin", closed) ? fs::canonical("/dev/stdin") : "/dev/null";
}

std::vector<fs::file_time_type> write_times_of(const std::vector<fs::path>& files) {
  std::vector<fs::file_time_type> times;
  std::error_code absent;
  for (const fs::path& file : files) times.push_back(fs::last_write_time(file, absent));
  return times;
}

void add_process(SurveyedRun& run, const Survey& process) {
  Survey& all = run.survey;
  if (all.failure.empty()) all.failure = process.failure;
  all.is_timed_out |= process.is_timed_out;
  all.has_graphs |= process.has_graphs;
  all.kernels.insert(all.kernels.end(), process.kernels.begin(), process.kernels.end());
  all.downloads.insert(all.downloads.end(), process.downloads.begin(), process.downloads.end());
  all.kernel_us += process.kernel_us;
  all.gpu_s += process.gpu_s;
  all.failed_calls += process.failed_calls;
  all.memory_share = std::max(all.memory_share, process.memory_share);
  for (const SurveyedKernel& kernel : process.kernels)
    merge(run.kernels[name_in_source(kernel.name)], kernel);
  ++run.processes;
}

}  // namespace

std::string name_in_source(const std::string& demangled) {
  const std::string name = spec::capture::parts_of_kernel(demangled).name;
  return name.substr(0, name.find('<'));
}

Workbench::Workbench(Recipe recipe, const std::vector<fs::path>& folders, std::size_t jobs)
    : recipe_{std::move(recipe)}, project_{folders, texts_of(recipe_)} {
  // A build adds its objects, and a run its downloads.
  constexpr std::uintmax_t kBytesAdded = 256U << 20U;
  const std::uintmax_t room =
      fs::space(work_.path()).available / (2 * static_cast<std::uintmax_t>(project_.bytes()) + kBytesAdded);
  if (room < 3)
    throw InputError{work_.path().parent_path().string() +
                     " has no room for three copies of the project; set TMPDIR"};
  copies_.resize(std::clamp<std::size_t>(jobs + 1, 3, room));
  write_file_atomically(turns_file(), "");
}

Spawn Workbench::in_copy(std::size_t copy, const fs::path& input, const CommandLine& words) const {
  const ProjectCopy& files = *copies_.at(copy).files;
  // The shell looks the program up with the copy's own PATH.
  Spawn start{.command = {"sh", "-c", R"(cd "$1" && input=$2 && shift 2 && exec "$@" <"$input")", "gtune",
                          files.path_of(fs::current_path()), input}};
  start.command.insert(start.command.end(), words.begin(), words.end());
  // A cache would hide nvcc, and PyTorch's is shared by all copies.
  start.environment = {"CCACHE_DISABLE=1",
                       "TORCH_EXTENSIONS_DIR=" + files.path_of("/.torch_extensions").string()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string changed = files.translated(*variable);
    if (changed != *variable && !changed.starts_with("TORCH_EXTENSIONS_DIR="))
      start.environment.push_back(changed);
  }
  return start;
}

Spawn Workbench::shell_in(std::size_t copy, const std::string& script, const fs::path& input) const {
  return in_copy(copy, input, {"sh", "-c", copies_.at(copy).files->translated(script)});
}

Spawn Workbench::start_of(std::size_t copy, std::size_t command, const CommandLine& tool) const {
  CommandLine words = tool;
  for (const std::string& word : recipe_.commands.at(command))
    words.push_back(copies_.at(copy).files->translated(word));
  return in_copy(copy, program_input(), words);
}

CommandResult Workbench::run_plainly(const Spawn& start, std::optional<Seconds> limit) const {
  const PrivateFolder logs{work_.path()};
  return run_command(start, logs.path(), limit);
}

CommandResult Workbench::compile(std::size_t copy, const Version& version,
                                 const std::vector<std::string>& environment) {
  Copy& own = copies_.at(copy);
  if (!own.files) {
    own.files =
        std::make_unique<ProjectCopy>(project_, resolved_path(work_.path()) / fmt::format("{:03}", copy));
    // The user's objects may be older than the headers, or built with other flags.
    own.files->touch_sources(false);
  }
  own.files->set_contents(version.contents);
  if (std::exchange(own.has_fast_math, version.has_fast_math) != version.has_fast_math)
    own.files->touch_sources(true);
  Spawn start = shell_in(copy, recipe_.build);
  start.environment.insert(start.environment.end(), environment.begin(), environment.end());
  if (version.has_fast_math)
    start.environment.push_back(fmt::format("NVCC_APPEND_FLAGS={} --use_fast_math",
                                            from_environment("NVCC_APPEND_FLAGS").value_or("").string()));
  own.built.reset();
  CommandResult result = run_plainly(start, build_limit_);
  if (result.succeeded()) own.built = version;
  return result;
}

std::vector<spec::SourceToParse> Workbench::build_original() {
  const fs::path log = work_.path() / "nvcc";
  std::vector<fs::path> users_files = project_.built_files();
  for (const CommandLine& command : recipe_.commands) {
    const std::string& name = command.front();
    users_files.emplace_back(name);
    const std::string folders = from_environment("PATH").value_or("");
    for (const std::string_view folder : split_at(folders, ":"))
      users_files.push_back(fs::path{folder} / name);
  }
  const std::vector<fs::file_time_type> before = write_times_of(users_files);
  const CommandResult result = compile(0, {}, environment_that_logs_nvcc(log));
  // This build is of the unchanged sources, so it has done no harm yet.
  const std::vector<fs::file_time_type> after = write_times_of(users_files);
  if (const auto changed = std::ranges::mismatch(before, after).in1; changed != before.end()) {
    refuse(users_files.at(static_cast<std::size_t>(changed - before.begin())),
           "the build in the copy has rebuilt this file of yours, where trials would overwrite it; give "
           "--build a "
           "command that writes only to relative paths");
  }
  if (!result.succeeded())
    throw InputError{"in a copy of the project, the build " + result.ending_text() +
                     "; if it needs files outside this folder, start in one that holds them too"};
  build_limit_ = Seconds{60 + 10 * result.wall_s};
  std::vector<spec::SourceToParse> sources = sources_in_log(log);
  std::erase_if(sources, [&](const spec::SourceToParse& source) {
    return original().original_of(resolved_path(source.file)).empty();
  });
  if (sources.empty())
    throw InputError{
        "the build ran nvcc on no source of the project; start gtune in the folder that holds the sources, "
        "and give --build a command that compiles them"};
  return sources;
}

std::string Workbench::build(std::size_t copy, const Version& version) {
  if (copies_.at(copy).built == version) return "";
  const CommandResult result = compile(copy, version, {});
  return result.succeeded() ? "" : "the build " + result.ending_text();
}

std::size_t Workbench::copy_for(const Version& version) const {
  const auto found = std::find_if(copies_.begin() + 1, copies_.end(),
                                  [&](const Copy& copy) { return copy.built == version; });
  return found == copies_.end() ? 1 : static_cast<std::size_t>(found - copies_.begin());
}

SurveyedRun Workbench::survey(std::size_t copy, std::size_t command, const SurveyRequest& request,
                              std::optional<Seconds> limit) const {
  SurveyedRun run{std::make_unique<PrivateFolder>(work_.path())};
  run.folder().write(request);
  Spawn start = start_of(copy, command);
  start.environment.push_back("CUDA_INJECTION64_PATH=" + injected_library("libgtune-survey.so").string());
  start.environment.push_back(fmt::format("{}={}", kSurveyFolderVariable, run.files->path().string()));
  run.command = run_command(start, run.files->path(), limit);
  for (const Survey& process : run.folder().surveys()) add_process(run, process);
  return run;
}

void Workbench::run_check(std::size_t copy, SurveyedRun& run) {
  if (!recipe_.check) return;
  const CommandResult result =
      run_plainly(shell_in(copy, *recipe_.check, run.files->path() / "output"), check_limit_);
  if (!check_limit_) check_limit_ = Seconds{60 + 20 * result.wall_s};
  if (!result.succeeded()) run.failed_check = "the check " + result.ending_text();
}

}  // namespace gtune::program
