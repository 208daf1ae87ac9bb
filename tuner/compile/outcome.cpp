#include "tuner/compile/outcome.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "common/files.hpp"
#include "common/hash.hpp"
#include "common/text.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

/// Whether the file belongs to neither the CUDA toolkit nor the system.
bool is_users(const fs::path& file) {
  std::error_code missing;
  const fs::path real = fs::canonical(file, missing);
  if (!file.is_absolute() || missing || real.native().starts_with("/usr/include/") ||
      real.native().starts_with("/usr/lib/"))
    return false;
  for (fs::path folder = real.parent_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / "cuda_runtime.h", missing)) return false;
  }
  return true;
}

std::optional<int> number_before(std::string_view text, std::string_view unit) {
  const std::size_t end = text.find(unit);
  if (end == std::string_view::npos || end == 0) return {};
  const std::size_t begin = text.find_last_not_of("0123456789", end - 1) + 1;
  if (begin == end) return {};
  return std::stoi(std::string{text.substr(begin, end - begin)});
}

/// As in "k.cu(3): error: ", "k.cu(3): error #20: ", "ptxas error   : " or "nvcc fatal   : ". A line of
/// source that the log quotes is indented.
bool is_error(std::string_view line) {
  const auto has = [line](std::string_view mark) { return line.find(mark) != std::string_view::npos; };
  return !line.starts_with(' ') && !has(": warning") &&
         std::ranges::any_of(std::array{"error:", "error #", "error   :", "fatal   :"}, has);
}

/// Whether a compile failed by exceeding the GPU's resources, which is not an error in the source.
bool exceeds_gpu_limits(std::string_view log) {
  return log.find("uses too much") != std::string_view::npos ||
         log.find("Formal parameter space overflowed") != std::string_view::npos;
}

}  // namespace

Compiled with_headers(Compiled compiled, const std::vector<std::string>& listed) {
  std::ranges::copy_if(std::set(listed.begin(), listed.end()), std::back_inserter(compiled.headers),
                       is_users);
  compiled.headers_hash = hash_of_files(compiled.headers);
  return compiled;
}

std::string hash_of_files(const std::vector<std::string>& files) {
  std::string hashes;
  for (const std::string& file : files) hashes += hash_text(read_or_empty(file));
  return hash_text(hashes);
}

KernelReport parse_ptxas_log(std::string_view log, std::string_view symbol) {
  const std::string heading = "Compiling entry function '";
  const std::size_t begin = log.find(heading + std::string{symbol} + "'");
  if (begin == std::string_view::npos) return {};
  const std::string_view section = log.substr(begin, log.find(heading, begin + 1) - begin);
  KernelReport report{.registers = number_before(section, " registers"),
                      .spill_bytes = number_before(section, " bytes spill stores"),
                      .stack_bytes = number_before(section, " bytes stack frame")};
  if (report.registers) report.static_shared_bytes = number_before(section, " bytes smem").value_or(0);
  return report;
}

std::string with_cause_first(std::string log) {
  std::erase(log, '\0');  // NVRTC leaves one between the parts of its log.
  for (const std::string_view line : split_at(log, "\n")) {
    if (is_error(line)) return log.starts_with(line) ? log : std::string{line} + '\n' + log;
  }
  return log;
}

std::vector<std::string> device_options(const Source& source) {
  std::string architecture = "-arch=sm_" + std::to_string(source.architecture);
  std::vector<std::string> options;
  for (const std::string& option : source.options) {
    if (option == architecture + 'a' || option == architecture + 'f') architecture = option;
    const bool is_for_the_host = option.size() == 3 && option.starts_with("-O");
    if (!option.starts_with("-arch=") && !is_for_the_host) options.push_back(option);
  }
  const auto names_a_standard = [](const std::string& option) {
    return option.starts_with("-std") || option.starts_with("--std");
  };
  if (std::ranges::none_of(options, names_a_standard)) options.emplace_back("-std=c++17");
  // It leaves the machine code as it is, and lets findings name their lines.
  const auto has_lines = [](const std::string& option) {
    return option == "-G" || option == "-lineinfo" || option == "--device-debug" ||
           option == "--generate-line-info";
  };
  if (source.is_users() && !source.is_generated && std::ranges::none_of(options, has_lines))
    options.emplace_back("-lineinfo");
  options.push_back(architecture);
  return options;
}

std::string address_of(const std::string& name) {
  int depth = 0;
  for (std::size_t at = name.ends_with(')') ? name.size() : 0; at-- > 1;) {
    depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
    if (depth > 0) continue;
    if (name[at - 1] != ' ') break;
    return "static_cast<void (*)" + name.substr(at) + ">(&" + name.substr(0, at - 1) + ")";
  }
  return "&" + name;
}

bool is_relocatable(const std::vector<std::string>& options) {
  return std::ranges::count(options, "-rdc=true") > 0;
}

Compiled failure(const std::string& log) {
  constexpr std::size_t kLongestLog = 16U << 10U;
  return {exceeds_gpu_limits(log) ? Status::kInvalid : Status::kCompileError,
          with_cause_first(log).substr(0, kLongestLog)};
}

Compiled success(const Source& source, std::map<std::string, std::string> mangled, std::string cubin,
                 std::string_view ptx, std::string_view log) {
  Compiled compiled{Status::kOk, "", std::move(mangled), std::move(cubin)};
  for (const std::string& kernel : source.kernels)
    compiled.reports.emplace_back(parse_ptxas_log(log, compiled.mangled.at(kernel))).name = kernel;
  const auto symbols_of = [&](std::vector<std::string> names) {
    for (std::string& name : names) name = compiled.mangled.at(name);
    return names;
  };
  if (source.is_users())
    compiled.facts = facts_of_ptx(ptx, symbols_of(source.kernels), symbols_of(source.symbols));
  return compiled;
}

}  // namespace gtune
