// A confirmed patch, with what it has passed and what it assumes.
#pragma once

#include "tuner/frontends/program/finals.hpp"

namespace gtune::program {

struct KernelSpeedup {
  std::string name;
  std::int64_t launches = 0;
  double original_us = 0;
  double patched_us = 0;
};

struct Patch {
  Changes changes;
  std::string diff;
  std::filesystem::path folder;  ///< The paths in the diff are relative to it.
  PairedTimes kernel;
  PairedTimes wall;
  std::vector<KernelSpeedup> kernels;  ///< The heaviest comes first.
  std::vector<std::string> checks;     ///< What it has passed, as sentences.
  std::vector<std::string> assumptions;
};

struct ConfirmedChanges {
  const Sources& sources;
  const std::vector<Knob>& knobs;
  const Changes& changes;
  const FileEdits& edits;
  const Confirmation& confirmation;
  const Recipe& recipe;
  bool has_scatter = false;
  bool is_sanitized = false;
};

Patch describe_patch(const ConfirmedChanges& confirmed);

}  // namespace gtune::program
