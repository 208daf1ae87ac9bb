#pragma once

#include <vector>

constexpr int kRounds = 10;

struct Frame {
  int width;
  int height;
  std::vector<unsigned char> pixels;
};

/// Throws the cause of a failure.
std::vector<unsigned> counts_after_smoothing(const Frame& frame);

/// The rows of the headers' tables that plans take on this GPU; -1 is the default kernel.
int smooth_row(const Frame& frame);
int histogram_row(const Frame& frame);
