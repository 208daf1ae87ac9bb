#include "tuner/sweep/many_gpus.hpp"

#include <set>
#include <thread>

namespace gtune {

std::vector<int> one_of_each_model(const std::vector<DeviceInfo>& gpus) {
  std::set<Model> models;
  std::vector<int> numbers;
  for (int number = 0; number < std::ssize(gpus); ++number) {
    if (models.insert(model_key(gpus[number])).second) numbers.push_back(number);
  }
  return numbers;
}

std::vector<GpuResult> sweep_at_once(std::vector<GpuSweep> sweeps) {
  std::vector<GpuResult> results(sweeps.size());
  std::shared_mutex host;
  const auto run = [&](std::size_t index) {
    auto& [family, options, devices, store, progress] = sweeps[index];
    devices.host = &host;
    try {
      results[index].report = sweep(family, options, std::move(devices), store, progress);
    } catch (...) {
      results[index].failure = std::current_exception();
    }
  };
  std::vector<std::jthread> threads;
  for (std::size_t index = 1; index < sweeps.size(); ++index) threads.emplace_back(run, index);
  run(0);
  threads.clear();
  return results;
}

}  // namespace gtune
