// gtune-test: gtune with the test families.
#include "tests/families/test_families.hpp"
#include "tuner/cli/commands.hpp"

int main(int argc, char** argv) {
  return gtune::run_command_line(gtune::test_families(), "gtune-test-worker", argc, argv);
}
