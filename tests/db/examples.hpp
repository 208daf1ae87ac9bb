#pragma once

#include <string>

#include "db/store.hpp"

// Records in which no member has its default, so that a lost or swapped one shows.
namespace gtune {

DeviceInfo example_gpu();
Run example_run(const std::string& command = "gtune sweep smooth");
Trial example_trial(const std::string& memory = "device", double median_us = 10.25);
Trace example_trace();
TimeBreakdown example_split();
CounterReport example_counters();
Profile example_profile();

/// Every member as text, for comparing records.
std::string describe(const Trial& trial);
std::string describe(const DeviceTrial& trial);
std::string describe(const Trace& trace);
std::string describe(const TimeBreakdown& breakdown);
std::string describe(const CounterReport& report);
/// Of its events, only how many there are.
std::string describe(const Profile& profile);

/// Stores a trial and nominates it, in a run of its own.
TrialId add_winner(Store& store, const Trial& trial, const DeviceInfo& device = example_gpu());

}  // namespace gtune
