#include "tuner/frontends/program/build_commands.hpp"

#include <fmt/format.h>

#include "common/child.hpp"
#include "common/files.hpp"
#include "common/shell.hpp"
#include "common/text.hpp"
#include "db/location.hpp"
#include "tuner/frontends/program/project_copy.hpp"

namespace gtune::program {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::optional<std::string> build_tool_in(const fs::path& folder) {
  const std::string quoted = shell_quoted(fs::proximate(folder));
  if (fs::exists(folder / "CMakeCache.txt")) return "cmake --build " + quoted;
  if (fs::exists(folder / "build.ninja")) return "ninja -C " + quoted;
  for (const char* name : {"GNUmakefile", "makefile", "Makefile"}) {
    if (fs::exists(folder / name)) return quoted == "." ? "make" : "make -C " + quoted;
  }
  return std::nullopt;
}

/// A database lists no link, so nvcc links the objects, unless a command has made the program already.
std::string commands_in(const fs::path& database, const fs::path& program) {
  std::string script = "set -e\n";
  Words link{"nvcc", "-o", fs::absolute(program)};
  bool has_objects = false;
  for (const auto& [folder, file, words] : spec::commands_of_build(database)) {
    script += fmt::format("cd {}\n{}\n", shell_quoted(fs::absolute(folder)), command_of_words(words));
    const auto has = [&](std::string_view flag) { return std::ranges::count(words, flag) > 0; };
    if (!has("-c") && !has("-dc")) continue;
    has_objects = true;
    const auto output = std::ranges::find(words, "-o");
    link.push_back(fs::absolute(
        folder / (words.end() - output > 1 ? fs::path{output[1]} : file.filename().replace_extension(".o"))));
    if (fs::path{words.front()}.filename() != "nvcc") continue;
    link.front() = words.front();
    for (std::size_t i = 0; i + 1 < words.size(); ++i) {
      if (words[i].starts_with("-arch=") || words[i].starts_with("-gencode=")) link.push_back(words[i]);
      if (words[i] == "-arch" || words[i] == "-gencode") link.insert(link.end(), {words[i], words[i + 1]});
    }
  }
  return has_objects ? script + command_of_words(link) : script;
}

/// With `-x cu`, nvcc takes any source for CUDA.
std::vector<fs::path> cuda_sources_among(const Words& arguments, const fs::path& folder) {
  const bool takes_any = std::ranges::count(arguments, "cu") + std::ranges::count(arguments, "-x=cu") > 0;
  std::vector<fs::path> sources;
  for (const std::string& argument : arguments) {
    const fs::path file = folder / argument;
    const bool is_cuda = file.extension() == ".cu" ||
                         (takes_any && is_cpp_file(file) && !file.extension().string().starts_with(".h"));
    if (std::error_code absent; is_cuda && fs::is_regular_file(file, absent))
      sources.push_back(file.lexically_normal());
  }
  return sources;
}

}  // namespace

std::string find_build_command(const std::optional<fs::path>& compile_commands, const fs::path& program) {
  if (compile_commands) {
    const std::string listed = commands_in(*compile_commands, program);
    return build_tool_in(fs::absolute(*compile_commands).parent_path()).value_or(listed);
  }
  std::vector<fs::path> folders;
  for (fs::path folder =
           fs::absolute(program).lexically_normal().lexically_relative(fs::current_path()).parent_path();
       !folder.empty() && *folder.begin() != ".."; folder = folder.parent_path())
    folders.push_back(fs::absolute(folder));
  folders.push_back(fs::current_path());
  // CMake also writes a Makefile into each subfolder of its build.
  std::ranges::stable_partition(folders,
                                [](const fs::path& folder) { return fs::exists(folder / "CMakeCache.txt"); });
  for (const fs::path& folder : folders) {
    if (const std::optional<std::string> tool = build_tool_in(folder)) return *tool;
  }
  throw InputError{
      "no Makefile and no CMake or Ninja build was found here; say how the program is built, as in "
      "--build 'nvcc -O3 -arch=native app.cu -o app'"};
}

std::vector<std::string> environment_that_logs_nvcc(const fs::path& log) {
  // The loader splits LD_PRELOAD at spaces, which the library's own path may hold.
  const fs::path link = log.string() + ".so";
  fs::create_directories(log);
  fs::create_symlink(injected_library("libgtune-watch.so"), link);
  return {
      "GTUNE_NVCC_LOG=" + log.string(),
      fmt::format("LD_PRELOAD={} {}", from_environment("LD_PRELOAD").value_or("").string(), link.string())};
}

std::vector<spec::SourceToParse> sources_in_log(const fs::path& log) {
  std::map<fs::path, spec::SourceToParse> by_file;
  for (const fs::path& run : fs::directory_iterator{log}) {
    const std::string text = read_or_empty(run);
    const std::vector<std::string_view> parts = split_at(text, {"\0", 1});
    if (parts.empty()) continue;
    const Words arguments{parts.begin() + 1, parts.end()};
    for (const fs::path& file : cuda_sources_among(arguments, parts.front()))
      by_file.emplace(
          file, spec::SourceToParse::of(file, spec::flags_of_command({parts.front(), file, arguments})));
  }
  std::vector<spec::SourceToParse> sources;
  for (auto& [file, source] : by_file) sources.push_back(std::move(source));
  return sources;
}

}  // namespace gtune::program
