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

/// If it fails, the kernel is reported as uncounted or has no samples.
void write_to(const std::string& path, int mode, std::string_view bytes) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0600);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t written = write(file, bytes.data(), bytes.size());
  close(file);
}

}  // namespace

void write_wanted_kernels(const std::string& folder, const std::vector<WantedKernel>& kernels) {
  std::ofstream file{folder + kWantedFile};
  for (const WantedKernel& kernel : kernels) {
    for (const std::int64_t size : kernel.launch.grid) file << size << ' ';
    for (const std::int64_t size : kernel.launch.block) file << size << ' ';
    file << kernel.time_us << ' ' << kernel.counted_launch << ' ' << kernel.sampled_launch << ' '
         << std::quoted(kernel.name) << '\n';
  }
  if (!file.flush())
    throw std::runtime_error{"cannot write to " + folder + "; free some space or set TMPDIR"};
}

std::vector<WantedKernel> read_wanted_kernels(const std::string& folder) {
  std::ifstream file{folder + kWantedFile};
  std::vector<WantedKernel> kernels;
  for (WantedKernel kernel;; kernels.push_back(kernel)) {
    for (std::int64_t& size : kernel.launch.grid) file >> size;
    for (std::int64_t& size : kernel.launch.block) file >> size;
    if (!(file >> kernel.time_us >> kernel.counted_launch >> kernel.sampled_launch >>
          std::quoted(kernel.name)))
      return kernels;
  }
}

void append_count(const std::string& folder, const LaunchCount& count) {
  std::ostringstream line;
  line << std::setprecision(std::numeric_limits<double>::max_digits10) << '\n'
       << count.kernel << ' ' << std::quoted(count.failure) << ' ' << count.samples.size();
  for (const PcSamples& some : count.samples) {
    line << ' ' << some.cubin << ' ' << some.function << ' ' << some.offset << ' ' << some.reason << ' '
         << some.count;
  }
  for (const auto& [name, value] : count.values) line << ' ' << name << ' ' << value;
  line << " ;";
  // One write, so that the lines of two processes cannot mix.
  write_to(folder + kCountsFile, O_APPEND, line.str());
}

void write_cubin(const std::string& folder, std::uint64_t checksum, std::string_view cubin) {
  write_to(path_of_cubin(folder, checksum), O_EXCL, cubin);
}

std::string path_of_cubin(const std::string& folder, std::uint64_t checksum) {
  return folder + '/' + std::to_string(checksum) + ".cubin";
}

std::vector<LaunchCount> read_counts(const std::string& folder) {
  std::ifstream file{folder + kCountsFile};
  std::vector<LaunchCount> counts;
  for (std::string text; std::getline(file, text);) {
    std::istringstream line{text};
    LaunchCount count;
    std::size_t samples = 0;
    if (!text.ends_with(" ;") || !(line >> count.kernel >> std::quoted(count.failure) >> samples)) continue;
    for (PcSamples some; count.samples.size() < samples &&
                         line >> some.cubin >> some.function >> some.offset >> some.reason >> some.count;)
      count.samples.push_back(some);
    std::string name;
    for (double value = 0; line >> name >> value;) count.values[name] = value;
    counts.push_back(std::move(count));
  }
  return counts;
}

}  // namespace gtune
