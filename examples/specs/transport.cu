// One time step of a substance in a box. It diffuses, and a flow carries it along x. Solid cells keep their
// density. A thread walks through Planes cells of a column, so that it loads each of them once.
template <class T, int Planes>
__global__ void transport(T* next, T* flux, const T* density, const T* flow, const unsigned char* is_solid,
                          int width, int height, int depth, T rate) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const size_t plane = size_t(width) * height;
  const int first = blockIdx.z * Planes;
  size_t at = first * plane + size_t(y) * width + x;

  // Outside the box, a neighbor has the cell's own density.
  T centre = density[at];
  T below = first > 0 ? density[at - plane] : centre;
  for (int z = first; z < first + Planes && z < depth; ++z, at += plane) {
    const T above = z + 1 < depth ? density[at + plane] : centre;
    const T left = x > 0 ? density[at - 1] : centre;
    const T right = x + 1 < width ? density[at + 1] : centre;
    const T front = y > 0 ? density[at - width] : centre;
    const T back = y + 1 < height ? density[at + width] : centre;
    const T diffused = left + right + front + back + below + above - 6 * centre;
    const T carried = flow[at] * (left - centre);
    next[at] = is_solid[at] ? centre : centre + rate * (diffused + carried);
    flux[at] = flow[at] * centre;
    below = centre;
    centre = above;
  }
}
