// A user's program, for the tests of counting. It writes its result to the file that it is given.
#include <fstream>

#include "tests/tuner/counting/adding_kernel.hpp"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  gtune::AddingKernel kernel;
  for (const int rounds : {10, 20, 30}) kernel.launch(1, rounds);
  kernel.launch(2, 100);
  kernel.launch_in_graph(3, 2000);
  kernel.launch(4, 10000);
  std::ofstream{argv[1]} << kernel.first_word();
}
