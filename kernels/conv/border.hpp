#pragma once

namespace gtune::conv {

/// What lies outside the image: nothing, the edge pixel, the other side, or a mirror image that repeats the
/// edge pixel. These are padarray's 0, 'replicate', 'circular' and 'symmetric'.
enum class Border : unsigned char { kZero, kReplicate, kWrap, kSymmetric };

}  // namespace gtune::conv
