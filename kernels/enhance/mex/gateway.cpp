#include "kernels/mex/gateway.hpp"
#include "kernels/enhance/library/gtune_enhance.h"

namespace {

using namespace gtune::mex;

/// Gives the table, if the curve is one.
std::vector<unsigned char> read_curve(const mxArray* curve, gtune_chain& chain) {
  if (!mxIsNumeric(curve)) {
    chain.curve = choice_in(curve, "a curve that is no number", {"equalize", "stretch"});
    return {};
  }
  const std::vector<double> values = numbers_in(curve, "the curve");
  if (values.size() != 1 && values.size() != 256)
    throw Refusal{"gtune:shape", "the curve must be one gamma, or 256 levels"};
  chain.curve = values.size() == 1 ? GTUNE_GAMMA : GTUNE_TABLE;
  chain.gamma = values[0];
  if (chain.curve == GTUNE_GAMMA) return {};
  const auto is_level = [](double value) { return value >= 0 && value <= 255 && value == std::round(value); };
  if (!std::all_of(values.begin(), values.end(), is_level))
    throw Refusal{"gtune:value", "the curve's levels must be integers from 0 to 255"};
  return {values.begin(), values.end()};
}

Work work_in(const Arguments& in) {
  require_counts(in, 1, 5, "out = enhance_mex(image, rounds, curve, filter, border)");
  gtune_chain chain{};
  chain.rounds = in.size() > 1 ? whole_number_in(in[1], "rounds") : 10;
  const std::vector<unsigned char> table =
      in.size() > 2 ? read_curve(in[2], chain) : std::vector<unsigned char>{};
  const Filter filter = in.size() > 3 && !(mxIsNumeric(in[3]) && mxIsEmpty(in[3])) ? Filter{in[3]} : Filter{};
  // Each kind of round has the default of its own function, smooth_mex or conv_mex.
  const gtune_border usual_border = filter.taps.empty() ? GTUNE_BORDER_WRAP : GTUNE_BORDER_ZERO;
  chain.border = in.size() > 4 ? border_in(in[4]) : usual_border;
  Work work;
  work.needs_bytes = true;
  work.settings = {1.0 * chain.rounds, 1.0 * chain.curve, chain.gamma, 1.0 * chain.border,
                   static_cast<double>(filter.rows)};
  work.settings.insert(work.settings.end(), table.begin(), table.end());
  work.settings.insert(work.settings.end(), filter.taps.begin(), filter.taps.end());
  work.create = [=](const gtune_images& images) {
    const gtune_filter taps = filter.for_c();
    gtune_chain whole = chain;
    whole.filter = filter.taps.empty() ? nullptr : &taps;
    whole.table = table.data();
    return GTUNE_BOUND_PLAN(gtune_enhance, &images, &whole);
  };
  return work;
}

}  // namespace

void mexFunction(int nlhs, mxArray** plhs, int nrhs, const mxArray** prhs) {
  serve(nlhs, plhs, nrhs, prhs, work_in);
}
