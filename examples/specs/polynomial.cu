// Replaces each value by a polynomial of it, in place.
constexpr int kTerms = 6;
constexpr int ITEMS = 1;

__constant__ float coefficients[kTerms];

__global__ void polynomial(float* values, int count) {
  const int first = blockIdx.x * blockDim.x * ITEMS + threadIdx.x;
  float own[ITEMS];
  for (int i = 0; i < ITEMS; ++i) {
    const int at = first + i * blockDim.x;
    own[i] = at < count ? values[at] : 0;
  }
  for (int i = 0; i < ITEMS; ++i) {
    float sum = 0;
    for (int term = kTerms - 1; term >= 0; --term) sum = sum * own[i] + coefficients[term];
    const int at = first + i * blockDim.x;
    if (at < count) values[at] = sum;
  }
}
