// Quantities as people read them.
#pragma once

#include <cstdint>
#include <string>

namespace gtune {

/// Three significant digits: "8.41 µs", "1.20 ms".
std::string format_time(double microseconds);
/// "4.10 mJ"
std::string format_energy(double joules);
/// "12.4 MB", in powers of 1000.
std::string format_bytes(std::int64_t bytes);
/// "7.9x", "31x"
std::string format_speedup(double ratio);
/// "42%", "0.4%"
std::string format_share(double fraction);
/// An integer from 100 on, and otherwise three significant digits: "1200", "3.97", "4".
std::string format_number(double value);

}  // namespace gtune
