// Usage: export_header HEADER [WINNERS]. Writes add's header, with the winners of a file or with none.
#include <fstream>

#include "db/winners_file.hpp"
#include "kernels/built_in.hpp"
#include "tuner/export/header.hpp"

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  std::vector<gtune::Winner> winners;
  if (argc > 2) winners = gtune::read_winners(argv[2], "add");
  std::ofstream header{argv[1]};
  header << gtune::tuned_header(gtune::add::family(), winners) << std::flush;
  return header ? 0 : 1;
}
