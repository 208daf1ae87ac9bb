#pragma once

#include "tests/db/scratch.hpp"
#include "tuner/frontends/program/workbench.hpp"

namespace gtune::program {

inline std::string nvcc_path() { return std::filesystem::exists(GTUNE_NVCC) ? GTUNE_NVCC : "nvcc"; }

/// A project's folder, which is the current one while this object lives.
class CurrentProject : public ScratchFolder {
 public:
  CurrentProject() { std::filesystem::current_path(path()); }
  ~CurrentProject() { std::filesystem::current_path(before_); }

  void add_program(const std::string& name) const {
    write(name, content_of(std::filesystem::path{GTUNE_TUNED_PROGRAMS} / name));
  }

 private:
  std::filesystem::path before_ = std::filesystem::current_path();
};

/// Gives each knob of the kernels its value at this position, or else its last.
inline Changes every_edit(const std::vector<Knob>& knobs, std::size_t position) {
  Changes changes;
  for (const Knob& knob : knobs) {
    if (knob.kind != KnobKind::kConstant)
      changes[knob.name] = knob.values.at(std::min(position, knob.values.size() - 1));
  }
  return changes;
}

}  // namespace gtune::program
