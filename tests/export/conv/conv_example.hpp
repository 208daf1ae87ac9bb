#pragma once

#include "kernels/conv/family.hpp"
#include "kernels/conv/filter_setting.hpp"
#include "kernels/runtime/handles.hpp"
#include "tests/export/conv/plan.hpp"
#include "tests/export/ordering.hpp"

namespace exported {

inline constexpr std::array kPixels{Pixel::kU8, Pixel::kF16, Pixel::kF32, Pixel::kF64};

inline gtune::Workload workload_of(Pixel pixel, int width, int height, const std::string& filter,
                                   Border border = Border::kZero, std::int64_t batch = 1) {
  return {
      "conv",
      {width, height},
      static_cast<gtune::ElementType>(pixel),
      batch,
      {{"filter", filter}, {"border", std::string{gtune::name(static_cast<gtune::conv::Border>(border))}}}};
}

inline std::unique_ptr<AnyPlan> plan_for(const gtune::Workload& workload, const Cufft* cufft = nullptr) {
  const gtune::conv::Filter filter = gtune::conv::filter_of(workload);
  return make_plan({static_cast<Pixel>(workload.precision),
                    static_cast<int>(workload.size.width()),
                    static_cast<int>(workload.size.height()),
                    {filter.width, filter.height, filter.taps},
                    static_cast<Border>(gtune::conv::border_of(workload)),
                    workload.batch},
                   cufft);
}

inline OrderingCase ordering_case(const gtune::Workload& workload, const Cufft* cufft = nullptr) {
  return {gtune::conv::family, workload, [=] { return plan_for(workload, cufft); }};
}

/// A workload's test data, with a plan for it.
struct ConvExample : Example {
  explicit ConvExample(const gtune::Workload& workload, const Cufft* cufft = nullptr)
      : Example{gtune::conv::family(), workload}, plan{plan_for(workload, cufft)} {}

  [[nodiscard]] std::string chosen(std::int64_t frames = 1) const {
    return config_of_winner(plan->choice(Memory::kDevice, frames).winner);
  }

  std::unique_ptr<AnyPlan> plan;
};

/// Captures the first run of each plan in one graph.
inline void expect_from_one_graph(const std::vector<const ConvExample*>& examples) {
  std::vector<Buffer> ins;
  std::vector<Buffer> outs;
  for (const ConvExample* example : examples) {
    const gtune::Bytes& input = example->input();
    outs.push_back(allocate(Memory::kDevice, input.size()));
    copy_bytes(ins.emplace_back(allocate(Memory::kDevice, input.size())).get(), input.data(), input.size());
  }
  gtune::runtime::OwnedStream stream;
  gtune::runtime::OwnedGraph graph;
  check(gtune::runtime::create(stream));
  check(gtune::runtime::capture(graph, stream.get(), [&] {
    for (std::size_t i = 0; i < examples.size(); ++i)
      GTUNE_TRY(examples[i]->plan->run(ins[i].get(), outs[i].get(), stream.get()));
    return cudaSuccess;
  }));
  check(cudaGraphLaunch(graph.get(), stream.get()));
  check(cudaStreamSynchronize(stream.get()));
  for (std::size_t i = 0; i < examples.size(); ++i) EXPECT_TRUE(examples[i]->is_in(outs[i].get())) << i;
}

}  // namespace exported
