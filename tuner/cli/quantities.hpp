// The values of flags. Each function throws an InputError that names the flag, the text and what would do.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/phrases.hpp"
#include "common/text.hpp"
#include "db/run_options.hpp"
#include "tuner/sweep/options.hpp"
#include "tuner/sweep/workloads.hpp"

namespace gtune {

/// The items of "a,b" "c", without the spaces around them.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

std::int64_t parse_integer(std::string_view flag, std::string_view text, std::int64_t min, std::int64_t max);
Shape parse_shape(std::string_view text);
/// The lengths after the first `least` may be left out, and are then 1.
Size parse_size(std::string_view text, const std::vector<std::string>& axes = {"width", "height"},
                std::size_t least = 2);
/// "500us", "16ms", "2s", "1min"; a bare number is in `bare_unit_us`.
double parse_time_us(std::string_view flag, std::string_view text, double bare_unit_us);
bool is_no_time(std::string_view text);
/// "256MB", "2GiB"; a bare number is bytes.
std::int64_t parse_bytes(std::string_view flag, std::string_view text);
/// "1e-3" or "0.1%"
double parse_fraction(std::string_view flag, std::string_view text);

/// `I/N` or `slurm`; absent for kFinishShards. Throws InputError.
std::optional<Shard> parse_shard(const std::string& text);

}  // namespace gtune
