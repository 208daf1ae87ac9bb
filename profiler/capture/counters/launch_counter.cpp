#include "profiler/capture/counters/launch_counter.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "profiler/capture/ask_driver.hpp"
#include "profiler/capture/deadline.hpp"
#include "profiler/capture/demangle.hpp"

namespace gtune {

/// A GPU's counters serve one process at a time, so the program's processes take turns.
class CountingTurn {
 public:
  explicit CountingTurn(const std::string& folder) : file_{open(folder.c_str(), O_RDONLY | O_CLOEXEC)} {
    while (flock(file_, LOCK_EX) != 0 && errno == EINTR) {
    }
  }
  CountingTurn(const CountingTurn&) = delete;
  CountingTurn& operator=(const CountingTurn&) = delete;
  ~CountingTurn() {
    flock(file_, LOCK_UN);  // A child that was forked meanwhile shares the descriptor.
    close(file_);
  }

 private:
  int file_;
};

struct LaunchCounter::Measuring {
  Task task;
  CUcontext context;
  CountingTurn turn;
  std::optional<Deadline> deadline;
  std::optional<PcSampler> sampler;
  CounterReader* reader = nullptr;
};

LaunchCounter::LaunchCounter(std::string folder)
    : folder_{std::move(folder)}, wanted_{read_wanted_kernels(folder_)}, launches_(wanted_.size()) {}

LaunchCounter::~LaunchCounter() = default;

void LaunchCounter::on_module(std::string_view cubin) const {
  const auto is_wanted = [&](const CubinSymbol& symbol) {
    return symbol.is_function && std::ranges::count(wanted_, demangled(symbol.name), &WantedKernel::name) > 0;
  };
  if (std::ranges::any_of(symbols_of_cubin(cubin), is_wanted))
    write_cubin(folder_, PcSampler::checksum_of(cubin), cubin);
}

std::optional<std::size_t> LaunchCounter::find(const LaunchShape& shape, const char* symbol) {
  for (std::size_t i = 0; i < wanted_.size() && symbol != nullptr; ++i) {
    const WantedKernel& kernel = wanted_[i];
    if (launches_[i] >= std::max(kernel.counted_launch, kernel.sampled_launch) ||
        kernel.launch.grid != shape.grid || kernel.launch.block != shape.block)
      continue;
    const auto [entry, is_new] = names_.try_emplace(symbol);
    if (is_new) entry->second = demangled(symbol);
    if (entry->second == kernel.name) return i;
  }
  return std::nullopt;
}

std::optional<LaunchCounter::Task> LaunchCounter::task_for_next_launch_of(std::size_t kernel) {
  const std::int64_t launch = ++launches_[kernel];
  const bool is_sampled = launch == wanted_[kernel].sampled_launch;
  return is_sampled || launch == wanted_[kernel].counted_launch ? std::optional{Task{kernel, is_sampled}}
                                                                : std::nullopt;
}

bool LaunchCounter::begin(Task task, Context context) try {
  // NOLINTNEXTLINE(modernize-make-unique): a turn cannot be moved.
  std::unique_ptr<Measuring> measuring{new Measuring{task, context.handle, CountingTurn{folder_}}};
  const auto is_done_elsewhere = [&](const LaunchCount& count) {
    return count.kernel == task.kernel && (task.is_sampled ? !count.samples.empty() : !count.values.empty());
  };
  if (std::ranges::any_of(read_counts(folder_), is_done_elsewhere)) return false;
  measuring->deadline.emplace(std::chrono::minutes{2}, [this, task] {
    fail(task.kernel,
         "its replay took over two minutes, so the second run was ended; a kernel must be short and wait for "
         "no other");
  });
  ask_driver("cuCtxSynchronize");
  idle_samplers_.erase(context.handle);
  if (task.is_sampled) {
    measuring->sampler.emplace(context.handle).start(wanted_[task.kernel].time_us);
  } else {
    measuring->reader = &readers_.try_emplace(context.id).first->second;
    measuring->reader->start();
  }
  measuring_ = std::move(measuring);
  return true;
} catch (const std::exception& error) {
  fail(task.kernel, error.what());
  return false;
}

void LaunchCounter::end() {
  const std::unique_ptr<Measuring> measuring = std::move(measuring_);
  LaunchCount count{.kernel = measuring->task.kernel};
  try {
    if (measuring->sampler) {
      ask_driver("cuCtxSynchronize");
      count.samples = measuring->sampler->finish();
    } else {
      std::vector<Counters> kernels = measuring->reader->finish();
      measuring->reader->release();
      if (kernels.size() != 1)
        throw std::runtime_error{
            "its launch failed, or another thread launched at the same moment; try again"};
      count.values = std::move(kernels.front());
    }
  } catch (const std::exception& error) {
    count.failure = error.what();
  }
  append_count(folder_, count);
  watch_loading(measuring->context);
}

void LaunchCounter::watch_loading(CUcontext context) try {
  for (std::size_t i = 0; i < wanted_.size(); ++i) {
    if (launches_[i] <= wanted_[i].sampled_launch && wanted_[i].sampled_launch > 0)
      idle_samplers_.try_emplace(context, context);
  }
} catch (const CountersUnavailable&) {  // The first count reports why.
  return;
}

void LaunchCounter::fail(std::size_t kernel, const std::string& reason) const {
  append_count(folder_, {.kernel = kernel, .failure = reason});
}

void LaunchCounter::fail_all(const std::string& reason) const {
  for (std::size_t i = 0; i < wanted_.size(); ++i) fail(i, reason);
}

}  // namespace gtune
