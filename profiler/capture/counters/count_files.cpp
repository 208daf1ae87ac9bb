#include "profiler/capture/counters/count_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>
#include <iomanip>
#include <limits>
#include <sstream>
#include <stdexcept>

namespace gtune {
namespace {

constexpr const char* kWantedFile = "/wanted";
constexpr const char* kCountsFile = "/counts";

}  // namespace

void write_wanted_kernels(const std::string& folder, const std::vector<KernelCounters>& kernels) {
  std::ofstream file{folder + kWantedFile};
  for (const KernelCounters& kernel : kernels) {
    for (const std::int64_t size : kernel.launch.grid) file << size << ' ';
    for (const std::int64_t size : kernel.launch.block) file << size << ' ';
    file << std::quoted(kernel.name) << '\n';
  }
  if (!file.flush())
    throw std::runtime_error{"cannot write to " + folder + "; free some space or set TMPDIR"};
}

std::vector<KernelCounters> read_wanted_kernels(const std::string& folder) {
  std::ifstream file{folder + kWantedFile};
  std::vector<KernelCounters> kernels;
  for (KernelCounters kernel;; kernels.push_back(kernel)) {
    for (std::int64_t& size : kernel.launch.grid) file >> size;
    for (std::int64_t& size : kernel.launch.block) file >> size;
    if (!(file >> std::quoted(kernel.name))) return kernels;
  }
}

void append_count(const std::string& folder, const LaunchCount& count) {
  std::ostringstream line;
  line << std::setprecision(std::numeric_limits<double>::max_digits10) << '\n'
       << count.kernel << ' ' << count.warm << ' ' << std::quoted(count.failure);
  for (const auto& [name, value] : count.values) line << ' ' << name << ' ' << value;
  line << " ;";
  const std::string text = line.str();
  const int file = open((folder + kCountsFile).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) return;
  // One write, so that the lines of two processes cannot mix. If it fails, the kernel is reported as
  // uncounted.
  [[maybe_unused]] const ssize_t written = write(file, text.data(), text.size());
  close(file);
}

std::vector<LaunchCount> read_counts(const std::string& folder) {
  std::ifstream file{folder + kCountsFile};
  std::vector<LaunchCount> counts;
  for (std::string text; std::getline(file, text);) {
    std::istringstream line{text};
    LaunchCount count;
    if (!text.ends_with(" ;") || !(line >> count.kernel >> count.warm >> std::quoted(count.failure)))
      continue;
    std::string name;
    for (double value = 0; line >> name >> value;) count.values[name] = value;
    counts.push_back(std::move(count));
  }
  return counts;
}

}  // namespace gtune
