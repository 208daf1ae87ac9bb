#pragma once

namespace gtune {

/// Spins on every usable core for 30 ms, and returns the share of that time that it got on the busiest core.
/// Unlike the load average, this shows the present load, CPU quotas and time stolen by a hypervisor.
double probe_core_share();

}  // namespace gtune
