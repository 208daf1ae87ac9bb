#include "tuner/export/packages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "common/errors.hpp"
#include "tuner/export/header.hpp"

namespace gtune {

const SourceTree& package_sources();
const SourceTree& fmt_sources();

namespace {

using Files = std::map<std::string, std::string>;

/// The tuned GPUs' own code, and PTX for all others.
std::string architectures_of(const std::vector<Winner>& winners) {
  constexpr int kOldestOfCuda13 = 75;
  std::set<int> tuned;
  for (const Winner& winner : winners) {
    if (winner.device.kind == DeviceKind::kGpu) tuned.insert(winner.device.compute_capability);
  }
  std::vector<std::string> names;
  if (tuned.empty() || *tuned.begin() > kOldestOfCuda13)
    names.push_back(fmt::format("{}-virtual", kOldestOfCuda13));
  for (const int architecture : tuned) names.push_back(std::to_string(architecture));
  return fmt::format("{}", fmt::join(names, ";"));
}

class Package {
 public:
  Package(const Family& family, const std::vector<Winner>& winners) : name_{family.name()}, tree_{{}} {
    if (!package_sources().files().contains(own("library/api.cpp")))
      throw InputError{name_ + " can be exported only as a header, since its kernel stays in your source"};
    winners_ = winners_source(family, winners);
    SourceTree::Files files = family.sources().files();
    files.insert(package_sources().files().begin(), package_sources().files().end());
    files[name_ + "_winners.hpp"] = winners_;
    tree_ = SourceTree{std::move(files)};
    blanks_ = {
        {"@family@", name_}, {"@version@", GTUNE_VERSION}, {"@architectures@", architectures_of(winners)}};
    for (const char* part : {"library", "tool"})
      blanks_[fmt::format("@{}_sources@", part)] =
          fmt::format("\n    src/{}", fmt::join(sources_of(part), "\n    src/"));
  }
  Package(const Package&) = delete;
  Package& operator=(const Package&) = delete;
  ~Package() = default;

  [[nodiscard]] Files library(bool with_tool) const {
    Files files{{"CMakeLists.txt", filled("tuner/export/library/CMakeLists.txt.in")},
                {"cuda.cmake", text("tuner/export/library/cuda.cmake")},
                {"exports.map", filled("tuner/export/library/exports.map.in")},
                {"include/gtune_" + name_ + ".h", tree_.flatten({own("library/gtune_" + name_ + ".h")})}};
    add_sources(files, "src/", sources_of("library"));
    add_sources(files, "src/", {own("library/gpu.cu")});
    if (!with_tool) return files;
    files["README.md"] = filled("tuner/export/library/README.md.in");
    add_sources(files, "src/", sources_of("tool"));
    for (const auto& [file, content] : fmt_sources().files()) files["src/" + file] = content;
    return files;
  }

  [[nodiscard]] Files mex() const {
    Files files{{"source/CMakeLists.txt", filled("tuner/export/mex/CMakeLists.txt.in")},
                {"source/cuda.cmake", text("tuner/export/library/cuda.cmake")},
                {"gtune_build.m", text("tuner/export/mex/gtune_build.m")}};
    for (auto& [file, content] : library(false))
      files[fmt::format("source/{}/{}", name_, file)] = std::move(content);
    add_gateway(files, name_, own("mex/"));
    add_gateway(files, "gtune", "kernels/mex/");
    add_sources(files, "source/gtune/src/", {"kernels/mex/memory.cpp"});
    return files;
  }

 private:
  [[nodiscard]] std::string own(const std::string& file) const {
    return fmt::format("kernels/{}/{}", name_, file);
  }
  [[nodiscard]] std::string text(const std::string& file) const {
    return std::string{tree_.files().at(file)};
  }

  [[nodiscard]] std::string filled(const std::string& file) const {
    std::string content = text(file);
    for (const auto& [blank, value] : blanks_) {
      for (std::size_t at = 0; (at = content.find(blank, at)) != std::string::npos; at += value.size())
        content.replace(at, blank.size(), value);
    }
    return content;
  }

  /// Each line of a sources.txt is a part, `library` or `tool`, and a file that is compiled for it.
  [[nodiscard]] std::vector<std::string> sources_of(const std::string& part) const {
    std::vector sources{own(part == "tool" ? "library/tool.cpp" : "library/api.cpp")};
    std::istringstream lines{text("tuner/export/library/sources.txt") + text(own("library/sources.txt"))};
    for (std::string label, file; lines >> label >> file;) {
      if (label == part) sources.push_back(file);
    }
    return sources;
  }

  /// With all that they include.
  void add_sources(Files& files, const std::string& folder, const std::vector<std::string>& roots) const {
    for (const SourceTree::Part& part : tree_.parts(roots)) files[folder + part.file] = text(part.file);
  }

  void add_gateway(Files& files, const std::string& name, const std::string& from) const {
    const std::string sources = fmt::format("source/{}/src/", name);
    add_sources(files, sources, {from + "gateway.cpp"});
    auto gateway = files.extract(sources + from + "gateway.cpp");
    files[fmt::format("source/{}_mex.cpp", name)] = std::move(gateway.mapped());
    for (const auto& [file, content] : tree_.files()) {
      if (file.starts_with(from) && file.ends_with(".m")) files[file.substr(from.size())] = content;
    }
  }

  std::string name_;
  std::string winners_;  ///< The tree holds a view of it.
  SourceTree tree_;
  std::map<std::string, std::string> blanks_;
};

}  // namespace

Folder library_folder(const Family& family, const TuningResults& results) {
  return {"library-" + family.name(), Package{family, results.winners}.library(true)};
}

Folder mex_folder(const Family& family, const TuningResults& results) {
  return {"mex", Package{family, results.winners}.mex()};
}

Folder python_folder(const Family& /*family*/, const TuningResults& /*results*/) {
  throw InputError{"not written yet"};
}

std::vector<std::string> gaps_for_matlab(const std::vector<Winner>& winners) {
  std::set<std::tuple<std::int64_t, std::int64_t, ElementType, CallerMemory>> tuned;
  for (const auto& [device, trial] : winners) {
    const Workload& workload = trial.workload;
    const CallerMemory memory = caller_memory(memory_mode(trial.config));
    const bool is_used = memory == CallerMemory::kDevice || memory == CallerMemory::kPageable;
    if (device.kind == DeviceKind::kGpu && workload.precision != ElementType::kF16 && is_used)
      tuned.emplace(workload.size.width(), workload.size.height(), workload.precision, memory);
  }
  std::vector<std::string> gaps;
  bool has_pageable = false;
  for (const auto& [width, height, precision, memory] : tuned) {
    has_pageable |= memory == CallerMemory::kPageable;
    const std::string gap = fmt::format(
        "A {1}x{0} array lies {1} wide in MATLAB's memory, and that size was not tuned as {0}x{1} was; sweep "
        "with --size {1}x{0}.",
        width, height);
    if (width > height && !tuned.contains({height, width, precision, memory}) &&
        std::ranges::count(gaps, gap) == 0)
      gaps.push_back(gap);
  }
  if (!tuned.empty() && !has_pageable)
    gaps.emplace_back("MATLAB's arrays are pageable, and that memory was not tuned; sweep without --memory.");
  return gaps;
}

}  // namespace gtune
