// fake-cuda-program SOURCE RULES stands for a program that was built from SOURCE. It makes up the trace and
// the survey that gtune's libraries would record. RULES is a JSON list. Each rule applies if SOURCE holds its
// "text", and can scale the time of a "kernel" by a "factor", or change the "result", the "status" or more.
#include <cstdio>
#include <thread>

#include "common/files.hpp"
#include "common/text.hpp"
#include "db/location.hpp"
#include "db/records/json_support.hpp"
#include "profiler/capture/launches/recorded_launch.hpp"
#include "profiler/capture/spool/spool.hpp"
#include "profiler/capture/survey/survey.hpp"

int main(int argc, char** argv) try {
  using namespace gtune;
  const std::vector<std::string> words(argv, argv + argc);
  const std::string source = read_file(words.at(1), 1U << 20U);
  const LaunchShape shape{{4096, 1, 1}, {256, 1, 1}, 16};
  Survey survey{.kernels = {{"scale(float*, float const*, int)", 900, {{shape, 10}}, {{}, {}, 1 << 20}},
                            {"void shift<2>(float*, int)", 100, {{shape, 10}}, {{}, {}}}}};
  Json effects{{"result", "right"}, {"status", 0}, {"prints", "PASS in 1.5 ms"}, {"sleep_ms", 0}};
  for (const Json& rule : Json::parse(read_file(words.at(2), 1U << 20U))) {
    if (source.find(rule.at("text").get<std::string>()) == std::string::npos) continue;
    survey.kernels.at(rule.value("kernel", 0U)).time_us *= rule.value("factor", 1.0);
    effects.update(rule);
  }
  survey.kernel_us = survey.kernels[0].time_us + survey.kernels[1].time_us;
  survey.kernels[0].has_aliases = effects.value("aliases", false);
  survey.failed_calls = effects.value("failed_calls", 0);
  std::string bytes = effects["result"].get<std::string>().substr(0, 4);
  if (effects.contains("sum")) {
    // Each run in one folder adds another rounding error.
    const std::size_t runs = read_or_empty("runs").size();
    write_file_atomically("runs", std::string(runs + 1, '.'));
    const float sum = effects["sum"].get<float>() * (1 + 1e-6F * static_cast<float>(runs % 3));
    bytes = as_text(std::as_bytes(std::span{&sum, 1}));
  }
  survey.downloads = {{hash_text(bytes), 4}};
  std::this_thread::sleep_for(std::chrono::milliseconds{effects["sleep_ms"].get<int>()});

  if (const auto folder = from_environment(kSurveyFolderVariable)) {
    SurveyFolder{*folder}.write(survey);
    write_private_file(SurveyFolder{*folder}.file_of(survey.downloads[0]), bytes);
  }
  if (const std::string request = from_environment(kSpoolVariable).value_or(""); !request.empty()) {
    SpoolWriter{request.substr(request.find('/')), 0}.append(
        {.process = {1, "program", true},
         .labels = {{Activity::kKernel, survey.kernels[0].name, shape}},
         .lanes = {{.gpu = 0, .id = 7}},
         .gpus = {{.kind = DeviceKind::kGpu, .name = "GPU", .uuid = "GPU-1"}},
         .events = {{.start_ns = 1000, .end_ns = 9000, .correlation = 1}}});
  }
  std::puts(effects["prints"].get<std::string>().c_str());
  write_file_atomically("result.txt", effects["result"].get<std::string>());
  return effects["status"];
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
