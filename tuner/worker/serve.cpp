#include "tuner/worker/serve.hpp"

#include "common/errors.hpp"
#include "common/text.hpp"
#include "profiler/capture/tracing_unavailable.hpp"
#include "tuner/worker/protocol.hpp"
#include "tuner/worker/wire.hpp"

namespace gtune {
namespace {

using namespace protocol;

std::string answer(Device& device, const Message& call) {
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

}  // namespace

void serve(Device& device, const Channel& parent) try {
  device.use_heartbeat([&](Running code) { parent.send({kRunning, name(code)}); });
  for (;;) {
    const Message call = parent.receive();
    try {
      parent.send({kDone, answer(device, call)});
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

}  // namespace gtune
