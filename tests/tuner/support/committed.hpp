#pragma once

#include "tests/tuner/support/user.hpp"

namespace gtune {

/// Writes a copy of the user's `winners.json` in which `edit` has changed each winner.
template <class Edit>
void write_edited_winners(const User& user, const std::string& name, const Edit& edit) {
  Json file = Json::parse(content_of(user.folder() / "winners.json"));
  for (Json& winner : file.at("winners")) edit(winner);
  user.folder().write(name, file.dump());
}

inline void write_scaled_winners(const User& user, const std::string& name, double factor) {
  write_edited_winners(user, name, [factor](Json& winner) {
    Json& timing = winner.at("result").at("timing");
    for (Json& sample : timing.at("samples_us")) sample = factor * sample.get<double>();
    for (const char* time : {"median_us", "low_us", "high_us"})
      timing[time] = factor * timing.at(time).get<double>();
  });
}

}  // namespace gtune
