// gtune-worker: owns a GPU or the CPU on gtune's behalf.
#include "kernels/built_in.hpp"
#include "tuner/worker/worker_process.hpp"

int main(int argc, char** argv) {
  return gtune::run_worker(gtune::built_in_families(), {argv, static_cast<std::size_t>(argc)});
}
