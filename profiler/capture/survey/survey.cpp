#include "profiler/capture/survey/survey.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "db/records/json_support.hpp"
#include "profiler/capture/launches/recorded_launch.hpp"

namespace gtune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SurveyRequest, is_serial, turns_file, most_gpu_s, most_saved_bytes)

// The library that runs inside a user's program cannot link the code that writes gtune's records.
void to_json(Json& json, const SurveyedKernel& kernel) {
  json = {{"name", kernel.name},
          {"time_us", kernel.time_us},
          {"launches", Json::array()},
          {"fixed_arguments", kernel.fixed_arguments},
          {"has_aliases", kernel.has_aliases}};
  for (const auto& [shape, count] : kernel.launches)
    json["launches"].push_back(
        std::tuple{shape.grid, shape.block, shape.registers, shape.local_bytes, shape.shared_bytes, count});
}

void from_json(const Json& json, SurveyedKernel& kernel) {
  kernel = {json.at("name"), json.at("time_us"), {}, json.at("fixed_arguments"), json.at("has_aliases")};
  for (const Json& row : json.at("launches"))
    kernel.launches.push_back({{row.at(0), row.at(1), row.at(2), row.at(3), row.at(4)}, row.at(5)});
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Download, hash, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Survey, failure, is_timed_out, has_graphs, kernels, downloads, kernel_us,
                                   gpu_s, failed_calls, memory_share)

void SurveyFolder::write(const SurveyRequest& request) const { write_record(path_ / "request", request); }

SurveyRequest SurveyFolder::request() const { return read_record(path_ / "request").get<SurveyRequest>(); }

void SurveyFolder::write(const Survey& survey) const {
  write_record(path_ / (std::to_string(getpid()) + ".survey"), survey);
}

std::vector<Survey> SurveyFolder::surveys() const {
  std::map<int, Survey> by_process;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator{path_}) {
    if (file.extension() == ".survey") read_record(file).get_to(by_process[std::stoi(file.stem())]);
  }
  std::vector<Survey> all;
  for (auto& [process, survey] : by_process) all.push_back(std::move(survey));
  return all;
}

void merge(SurveyedKernel& into, const SurveyedKernel& more) {
  if (into.launches.empty()) {
    into = more;
    return;
  }
  into.launches.insert(more.time_us > into.time_us ? into.launches.begin() : into.launches.end(),
                       more.launches.begin(), more.launches.end());
  if (more.time_us > into.time_us) into.name = more.name;
  into.time_us += more.time_us;
  into.has_aliases |= more.has_aliases;
  if (into.fixed_arguments.size() != more.fixed_arguments.size()) into.fixed_arguments.clear();
  for (std::size_t i = 0; i < into.fixed_arguments.size(); ++i) {
    if (into.fixed_arguments[i] != more.fixed_arguments[i]) into.fixed_arguments[i].reset();
  }
}

}  // namespace gtune
