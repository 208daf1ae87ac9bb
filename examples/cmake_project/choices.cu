#include "frames.hpp"
#include "histogram_tuned.h"
#include "smooth_tuned.h"

int smooth_row(const Frame& frame) {
  return gtune::smooth::Plan<unsigned char>(frame.width, frame.height, kRounds).choice().winner;
}

int histogram_row(const Frame& frame) {
  return gtune::histogram::Plan(frame.width, frame.height).choice().winner;
}
