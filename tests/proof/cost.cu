// Usage: cost queued|waiting|empty LAUNCHES. The first two run a kernel of about 100 us on an H100.
#include <string>

#include "examples/planted/work.cuh"

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string mode = argv[1];
  const std::size_t count = mode == "empty" ? 1 : 4 << 20;
  const int rounds = mode == "empty" ? 0 : 704;
  float* cells = on_gpu<float>(count);
  time_steps(std::stoi(argv[2]), [&] {
    process(cells, cells, count, rounds);
    if (mode == "waiting") check(cudaDeviceSynchronize());
  });
}
