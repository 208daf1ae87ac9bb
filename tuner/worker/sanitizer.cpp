#include <fmt/format.h>

#include <list>

#include "common/child.hpp"
#include "common/files.hpp"
#include "common/private_folder.hpp"
#include "common/shell.hpp"
#include "tuner/worker/sanitizer_tool.hpp"
#include "tuner/worker/wire.hpp"
#include "tuner/worker/worker_process.hpp"

namespace gtune {
namespace {

namespace fs = std::filesystem;

/// A check that runs out of time lets a race win, and a busy GPU slows the tools severalfold. A function's
/// code comes from gtune's own generator, so its sweeps need not wait as long.
constexpr Seconds kTimeLimit{30};
constexpr Seconds kTimeLimitForFunctions{10};
}  // namespace

std::vector<CheckResult> run_sanitizer(const Command& worker, Setup setup,
                                       const std::vector<SanitizerRequest>& requests) {
  const std::optional<fs::path> sanitizer = find_sanitizer();
  if (!sanitizer) return {requests.size(), {CheckOutcome::kNotRun, "compute-sanitizer is not installed"}};
  const PrivateFolder folder;
  setup.probes.clear();
  setup.user.value().reference.clear();
  for (TestBuffer& buffer : setup.user->plan.buffers) {
    buffer.answer.reset();
    buffer.limits.reset();
  }
  write_file_atomically(folder.path() / "setup", encode(setup));
  const std::string& gpu = worker.arguments.at(1);

  const Seconds limit = setup.user->plan.oracle == Oracle::kInterpreter ? kTimeLimitForFunctions : kTimeLimit;
  const auto start = Clock::now();
  std::list<Child> supervisors;
  for (const SanitizerRequest& request : requests) {
    const fs::path file = folder.path() / name(request.tool);
    write_file_atomically(file, encode(request));
    std::vector<std::string> words = sanitizer_command(*sanitizer, request.tool);
    words.insert(words.end(),
                 {worker.program, std::string{kSanitizedWorker}, gpu, folder.path() / "setup", file});
    supervisors.emplace_back(Command{worker.program, {std::string{kSupervisingWorker}, gpu}, worker.defaults})
        .channel()
        .send({command_of_words(words)});
  }
  std::vector<CheckResult> results;
  for (const Child& supervisor : supervisors) {
    try {
      const Seconds left = std::max<Seconds>(limit - (Clock::now() - start), Seconds{0.1});
      const std::string output = supervisor.channel().receive(left).at(0);
      results.push_back(result_of_sanitizer(requests[results.size()].tool, output,
                                            output.find(kSanitizedRunEnded) != std::string::npos));
    } catch (const ChannelTimeout&) {
      results.push_back({CheckOutcome::kNotRun,
                         fmt::format("compute-sanitizer did not finish within {:g} s", limit.count()),
                         Status::kTimeout});
    } catch (const ChannelClosed&) {
      results.push_back({CheckOutcome::kNotRun, "compute-sanitizer was killed"});
    }
  }
  return results;
}

void supervise_sanitizer(const Channel& parent) {
  lead_process_group();
  parent.send({run_tool(words_of_command(parent.receive().at(0))).output});
}

}  // namespace gtune
