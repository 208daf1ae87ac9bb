// gtune-test-worker: gtune-worker with the test families.
#include "tests/families/test_families.hpp"
#include "tuner/worker/worker_process.hpp"

int main(int argc, char** argv) {
  return gtune::run_worker(gtune::test_families(), {argv, static_cast<std::size_t>(argc)});
}
