#include "tuner/worker/worker_process.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <string_view>

#include "common/errors.hpp"
#include "common/text.hpp"
#include "profiler/capture/tracer.hpp"
#include "tuner/worker/wire.hpp"

namespace gtune {
namespace {

// A call is {verb, arguments...}, and its answer is {outcome, value or message}. kFailed and kBadInput also
// have a cause. Any number of {kRunning, whose code} messages may precede the answer.
constexpr std::string_view kDescribe = "describe";
constexpr std::string_view kPeaks = "peaks";
constexpr std::string_view kPrepare = "prepare";
constexpr std::string_view kMeasure = "measure";
constexpr std::string_view kCheck = "check";
constexpr std::string_view kFootprints = "footprints";
constexpr std::string_view kTrace = "trace";
constexpr std::string_view kInstruments = "instruments";
constexpr std::string_view kCount = "count";
constexpr std::string_view kEnergy = "energy";
constexpr std::string_view kLoad = "load";
constexpr std::string_view kApply = "apply";

constexpr std::string_view kRunning = "running";
constexpr std::string_view kDone = "done";
constexpr std::string_view kBadInput = "bad-input";
constexpr std::string_view kNoDevice = "no-device";
constexpr std::string_view kNoTracing = "no-tracing";
constexpr std::string_view kFailed = "failed";

std::string answer_to(Device& device, const Message& call) {
  const std::string& verb = call.at(0);
  if (verb == kDescribe) return encode(device.describe());
  if (verb == kPeaks) return encode(device.measure_peaks(decode<Code>(call.at(1))));
  if (verb == kMeasure) return encode(device.measure(decode<Request>(call.at(1))));
  if (verb == kCheck) return encode(device.check(decode<CheckRequest>(call.at(1))));
  if (verb == kFootprints) return encode(device.footprints(decode<bool>(call.at(1))));
  if (verb == kTrace) return encode(device.trace(decode<Request>(call.at(1))));
  if (verb == kInstruments) return encode(device.instruments());
  if (verb == kCount) return encode(device.count(decode<Request>(call.at(1))));
  if (verb == kEnergy) return encode(device.energy_j(decode<Request>(call.at(1))));
  const auto data = std::as_bytes(std::span{call.back()});
  if (verb == kApply) return std::string{as_text(device.apply(data))};
  if (verb == kLoad) {
    device.load(decode<Workload>(call.at(1)), decode<Candidate>(call.at(2)), decode<Constants>(call.at(3)));
    return {};
  }
  if (verb != kPrepare) throw std::invalid_argument{"the worker does not know '" + verb + "'"};
  device.prepare(decode<Setup>(call.at(1)), data);
  return {};
}

/// The time that reading counters or energy may take beyond a trial's deadline, however short the call is.
constexpr double kCountingS = 20;
constexpr double kMeteringS = 3;

class WorkerLost : public Failure {
 public:
  WorkerLost(Status how, const std::string& reason, FailureCause why) : Failure{why, reason}, status{how} {}

  Status status;
};

}  // namespace

void serve(Device& device, const Channel& parent) try {
  device.use_heartbeat([&](Running code) { parent.send({kRunning, name(code)}); });
  for (;;) {
    const Message call = parent.receive();
    try {
      parent.send({kDone, answer_to(device, call)});
    } catch (const InputError& error) {
      parent.send({kBadInput, error.what(), name(FailureCause::kOther)});
    } catch (const NoDeviceError& error) {
      parent.send({kNoDevice, error.what()});
    } catch (const TracingUnavailable& error) {
      parent.send({kNoTracing, error.what()});
    } catch (const std::bad_alloc&) {
      parent.send({kFailed, "the host is out of memory", name(FailureCause::kOutOfMemory)});
    } catch (const Failure& error) {
      parent.send({kFailed, error.what(), name(error.cause)});
    } catch (const std::exception& error) {
      parent.send({kFailed, error.what(), name(FailureCause::kOther)});
    }
  }
} catch (const ChannelClosed&) {
  return;
}

std::string WorkerProcess::call(std::initializer_list<std::string_view> message,
                                std::optional<Seconds> timeout) {
  wake();
  const auto lost = [this](Status status, const std::string& reason,
                           FailureCause cause = FailureCause::kOther) {
    process_.reset();
    prepared_ = false;
    return WorkerLost{status, reason, cause};
  };
  Message answer;
  try {
    process_->channel().send(message);
    running_ = Running::kCandidate;
    while ((answer = process_->channel().receive(timeout)).at(0) == kRunning)
      running_ = from_name<Running>(answer.at(1)).value();
  } catch (const ChannelTimeout&) {
    throw lost(Status::kTimeout, fmt::format("it did not finish within {:.3g} s", timeout->count()));
  } catch (const ChannelClosed&) {
    const Child::Ending ending = process_->stop();
    throw lost(Status::kCrashed, "the worker died: " + ending.text,
               ending.signal == SIGKILL ? FailureCause::kKilled : FailureCause::kOther);
  }
  if (answer.at(0) == kBadInput && reference_timeout_) throw InputError{answer.at(1)};
  if (answer.at(0) == kNoDevice) throw NoDeviceError{answer.at(1)};
  if (answer.at(0) == kNoTracing) throw TracingUnavailable{answer.at(1)};
  if (answer.at(0) != kDone)
    throw lost(Status::kCrashed, answer.at(1), from_name<FailureCause>(answer.at(2)).value());
  return std::move(answer.at(1));
}

void WorkerProcess::wake() {
  if (!process_) process_ = std::make_unique<Child>(worker_);
}

DeviceInfo WorkerProcess::describe() { return decode<DeviceInfo>(call({kDescribe})); }

Peaks WorkerProcess::measure_peaks(const Code& probes) {
  return decode<Peaks>(call({kPeaks, encode(probes)}));
}

void WorkerProcess::prepare(const Setup& setup, std::span<const std::byte> input) {
  setup_ = encode(setup);
  input_ = as_text(input);
  setup_failure_.reset();
  reference_timeout_ = setup.user ? std::optional{Seconds{setup.user->timeout_s}} : std::nullopt;
  prepared_ = false;
}

void WorkerProcess::ensure_prepared() {
  // A built-in family has no deadline: its reference may take long, and no candidate's code runs here.
  if (!prepared_) call({kPrepare, setup_, input_}, reference_timeout_);
  prepared_ = true;
}

void WorkerProcess::prepare_unless_failed() {
  try {
    if (!setup_failure_) ensure_prepared();
  } catch (const WorkerLost& loss) {
    if (reference_timeout_)
      throw InputError{std::string{"the right answer could not be made: "} + loss.what() +
                       ". Check the grid and the buffers' sizes; a kernel that synchronises its grid needs "
                       "cooperative = true"};
    setup_failure_ = {.status = Status::kInvalid,
                      .reason = std::string{"its test data could not be set up: "} + loss.what(),
                      .cause = loss.cause};
  }
}

std::vector<Measurement> WorkerProcess::measure(const Request& request) {
  prepare_unless_failed();
  if (setup_failure_) return {request.candidates.size(), *setup_failure_};
  try {
    const Seconds timeout{request.timeout_s * static_cast<double>(request.candidates.size())};
    return decode<std::vector<Measurement>>(call({kMeasure, encode(request)}, timeout));
  } catch (const WorkerLost& loss) {
    if (request.candidates.size() == 1)
      return {{.status = loss.status, .reason = loss.what(), .cause = loss.cause}};
  }
  // Any of the candidates may have caused the failure.
  std::vector<Measurement> results;
  for (const Candidate& candidate : request.candidates) {
    results.push_back(measure({{candidate}, request.sampling, request.timeout_s}).front());
  }
  return results;
}

CheckResult WorkerProcess::check(const CheckRequest& request) {
  prepare_unless_failed();
  try {
    return decode<CheckResult>(call({kCheck, encode(request)}, reference_timeout_));
  } catch (const WorkerLost& loss) {
    return {running_ == Running::kReference ? CheckOutcome::kNoAnswer : CheckOutcome::kFailed, loss.what(),
            loss.status, loss.cause};
  }
}

std::vector<CheckResult> WorkerProcess::sanitize(const std::vector<SanitizerRequest>& requests) {
  return run_sanitizer(worker_, decode<Setup>(setup_), requests);
}

std::vector<Footprint> WorkerProcess::footprints(bool with_fixed_integers) {
  prepare_unless_failed();
  try {
    return decode<std::vector<Footprint>>(
        call({kFootprints, encode(with_fixed_integers)}, reference_timeout_));
  } catch (const WorkerLost&) {
    return {};
  }
}

Trace WorkerProcess::trace(const Request& request) try {
  ensure_prepared();
  return decode<Trace>(call({kTrace, encode(request)}, Seconds{request.timeout_s}));
} catch (const WorkerLost& loss) {
  throw TracingUnavailable{std::string{"tracing failed: "} + loss.what()};
}

Instruments WorkerProcess::instruments() { return decode<Instruments>(call({kInstruments})); }

CounterReport WorkerProcess::count(const Request& request) try {
  ensure_prepared();
  return decode<CounterReport>(call({kCount, encode(request)}, Seconds{request.timeout_s + kCountingS}));
} catch (const WorkerLost& loss) {
  throw Failure{loss.cause, std::string{"counting failed: "} + loss.what()};
}

std::optional<double> WorkerProcess::energy_j(const Request& request) try {
  ensure_prepared();
  return decode<std::optional<double>>(
      call({kEnergy, encode(request)}, Seconds{request.timeout_s + kMeteringS}));
} catch (const WorkerLost&) {
  return {};
}

void WorkerProcess::load(const Workload& workload, const Candidate& candidate, const Constants& constants) {
  call({kLoad, encode(workload), encode(candidate), encode(constants)});
}

Bytes WorkerProcess::apply(std::span<const std::byte> inputs) {
  const std::string output = call({kApply, as_text(inputs)});
  const auto bytes = std::as_bytes(std::span{output});
  return {bytes.begin(), bytes.end()};
}

}  // namespace gtune
