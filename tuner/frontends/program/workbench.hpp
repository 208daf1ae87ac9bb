// Builds and runs versions of a user's program, each in a copy of the project.
#pragma once

#include "common/private_folder.hpp"
#include "tuner/frontends/program/project_copy.hpp"
#include "tuner/frontends/program/rewriting.hpp"
#include "tuner/frontends/program/timed_command.hpp"

namespace gtune::program {

using CommandLine = std::vector<std::string>;

struct Recipe {
  std::string build;  ///< A shell command, as `check` is.
  std::vector<CommandLine> commands;
  std::optional<std::string> check;
};

/// One surveyed run of one command line. Its files last as long as it does.
struct SurveyedRun {
  [[nodiscard]] SurveyFolder folder() const { return SurveyFolder{files->path()}; }

  std::unique_ptr<PrivateFolder> files;
  CommandResult command;
  Survey survey;  ///< Of all its processes.
  std::size_t processes = 0;
  KernelRuns kernels;
  std::string failed_check;  ///< How the user's check failed. Empty if it passed, or if there is none.
};

/// What a copy is built from.
struct Version {
  FileTexts contents;  ///< Of the files that differ from the user's.
  bool has_fast_math = false;

  bool operator==(const Version&) const = default;
};

/// The name that a kernel has in the source, from its demangled symbol.
std::string name_in_source(const std::string& demangled);

/// Different copies may be used from different threads at once. Copy 0 is for the original.
class Workbench {
 public:
  /// Throws InputError.
  Workbench(Recipe recipe, const std::vector<std::filesystem::path>& folders, std::size_t jobs);

  [[nodiscard]] const Recipe& recipe() const { return recipe_; }
  /// How many copies there is room for, in addition to the original's. It is at least two.
  [[nodiscard]] std::size_t spare_copies() const { return copies_.size() - 1; }
  [[nodiscard]] const ProjectCopy& original() const { return *copies_[0].files; }

  /// Returns the CUDA sources that the build compiled. Throws InputError.
  std::vector<spec::SourceToParse> build_original();
  /// Returns why the build failed, or nothing.
  std::string build(std::size_t copy, const Version& version);
  /// A spare copy that is built from this version already, or else the first.
  [[nodiscard]] std::size_t copy_for(const Version& version) const;

  /// Starts a command line in a copy, after the words of `tool`.
  [[nodiscard]] Spawn start_of(std::size_t copy, std::size_t command, const CommandLine& tool = {}) const;
  [[nodiscard]] CommandResult run_plainly(const Spawn& start, std::optional<Seconds> limit) const;
  [[nodiscard]] SurveyedRun survey(std::size_t copy, std::size_t command, const SurveyRequest& request,
                                   std::optional<Seconds> limit) const;
  /// Call this before the copy runs anything else, since the check may read the run's files.
  void run_check(std::size_t copy, SurveyedRun& run);
  /// The file that overlapping runs lock.
  [[nodiscard]] std::filesystem::path turns_file() const { return work_.path() / "turns"; }

 private:
  struct Copy {
    std::unique_ptr<ProjectCopy> files;
    std::optional<Version> built;
    bool has_fast_math = false;
  };

  [[nodiscard]] Spawn in_copy(std::size_t copy, const std::filesystem::path& input,
                              const CommandLine& words) const;
  [[nodiscard]] Spawn shell_in(std::size_t copy, const std::string& script,
                               const std::filesystem::path& input = "/dev/null") const;
  CommandResult compile(std::size_t copy, const Version& version,
                        const std::vector<std::string>& environment);

  const Recipe recipe_;
  const Project project_;
  const PrivateFolder work_;
  std::vector<Copy> copies_;
  std::optional<Seconds> build_limit_;
  std::optional<Seconds> check_limit_;
};

}  // namespace gtune::program
