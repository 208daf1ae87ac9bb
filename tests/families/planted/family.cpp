#include "kernels/smooth/family.hpp"
#include "tests/families/planted/edges.hpp"
#include "tests/families/planted/enqueue.hpp"
#include "tests/families/test_families.hpp"

namespace gtune {
namespace {

/// Everything except the kernels comes from smooth.

Description describe() {
  return {.name = "planted",
          .summary = "smooth, with mistakes that must not pass",
          .settings = smooth::family().description().settings,
          .sources = &test_family_sources(),
          .gpu_files = {"tests/families/planted/enqueue.hpp"},
          .cpu_files = smooth::family().description().cpu_files};
}

class Planted final : public Family {
 public:
  Planted() : Family{describe()} {}

  [[nodiscard]] Task task(const Workload& workload) const override {
    Task task = smooth_.task(workload);
    task.patterns = {random_pattern()};
    return task;
  }

  [[nodiscard]] Space space(const Workload& workload, const DeviceInfo& device) const override {
    if (device.kind == DeviceKind::kCpu) return smooth_.space(workload, device);
    const Constraint has_rounds{"there is a round to do", [rounds = smooth::problem_of(workload).rounds](
                                                              const Config&) { return rounds > 0; }};
    const Parameter edges{"edges",
                          "those that clamp: 1 left + 2 right + 4 top + 8 bottom",
                          {planted::kLeft},
                          1,
                          planted::kAllEdges,
                          true};
    return {{"right", "smooth's plain kernel"},
            {"skipped_round", "one round too few", {}, {has_rounds}},
            {"wrong_wrap", "clamps at an edge", {edges}, {has_rounds}}};
  }

  [[nodiscard]] Config baseline(const DeviceInfo& device) const override {
    return device.kind == DeviceKind::kCpu ? smooth_.baseline(device) : Config{{"variant", "right"}};
  }

  [[nodiscard]] runtime::Job job(const Workload& workload, const Config& config) const override {
    const smooth::Problem problem = smooth::problem_of(workload);
    const std::string variant = to_text(config.at("variant"));
    if (variant == "skipped_round") return planted::skipped_round_job(problem);
    if (variant == "wrong_wrap") return planted::wrong_wrap_job(problem, value_of(config, "edges"));
    return planted::right_job(problem);
  }

  [[nodiscard]] CpuJob cpu_job(const Workload& workload, const Config& config) const override {
    return smooth_.cpu_job(workload, config);
  }

 private:
  const Family& smooth_ = smooth::family();
};

}  // namespace

const Family& planted_family() {
  static const Planted family;
  return family;
}

}  // namespace gtune
