#include "kernels/built_in.hpp"
#include "tuner/cli/commands.hpp"

int main(int argc, char** argv) {
  return gtune::run_command_line(gtune::built_in_families(), "gtune-worker", argc, argv);
}
