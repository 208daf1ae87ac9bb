// libgtune-watch.so, which is preloaded into a user's build. Each run of nvcc leaves a file in the folder
// that GTUNE_NVCC_LOG names. The file holds the working folder and then the arguments, each ended by a zero
// byte.
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

// The C library passes main's arguments to constructors too.
__attribute__((constructor)) void log_nvcc(int count, char** arguments) {
  const char* const folder = std::getenv("GTUNE_NVCC_LOG");
  if (folder == nullptr || count < 1 || std::strcmp(basename(arguments[0]), "nvcc") != 0) return;
  std::array<char, PATH_MAX> path{};
  std::snprintf(path.data(), path.size(), "%s/XXXXXX", folder);
  const int file = mkstemp(path.data());
  if (file < 0) return;
  if (getcwd(path.data(), path.size()) != nullptr) {
    for (int i = 0; i < count; ++i) dprintf(file, "%s%c", i == 0 ? path.data() : arguments[i], '\0');
  }
  close(file);
}

}  // namespace
