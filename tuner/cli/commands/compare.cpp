#include <fmt/core.h>

#include "tuner/cli/commands.hpp"
#include "tuner/cli/output/comparison.hpp"
#include "tuner/results/named_sides.hpp"

namespace gtune {
namespace {

struct CompareFlags {
  FlagList sides;
  FlagText family;

  Syntax syntax() {
    return {"compare",
            "Compare two runs or two GPUs, workload by workload",
            DatabaseUse::kOwnOrExample,
            {{.name = "sides",
              .value = &sides,
              .help = "Two runs, GPUs or files",
              .is_required = true,
              .count = 2},
             {"--family", &family, "FAMILY", "Only this family's winners"}}};
  }
};

Exit run_compare(const Invocation& invocation, const CompareFlags& flags) {
  label_example(invocation);
  ComparedSides sides = read_sides({flags.sides.at(0), flags.sides.at(1)}, invocation.family(flags.family),
                                   invocation.database());
  const auto print = [&](const auto& comparison) {
    fmt::print("{}",
               invocation.json ? comparison_json(sides, comparison) : comparison_text(sides, comparison));
  };
  if (sides[0].steady) {
    print(compare_events(sides[0].events, sides[1].events));
  } else {
    print(compare_winners_of(sides));
  }
  return Exit::kDone;
}

}  // namespace

Subcommand compare_command() { return subcommand(run_compare); }

}  // namespace gtune
