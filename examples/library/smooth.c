/* Smooths a 1080p frame with the exported library, and checks it against the formula.
 *
 *   gtune export smooth --format library -o smooth
 *   cmake -S smooth -B smooth/build && cmake --build smooth/build -j
 *   cc smooth.c -Ismooth/include -Lsmooth/build -Wl,-rpath,smooth/build -lgtune_smooth && ./a.out
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "gtune_smooth.h"

enum { WIDTH = 1920, HEIGHT = 1080, ROUNDS = 10 };
static unsigned char in[HEIGHT][WIDTH], out[HEIGHT][WIDTH], next[HEIGHT][WIDTH];

static void one_plain_round(void) {
  for (int y = 0; y < HEIGHT; ++y) {
    for (int x = 0; x < WIDTH; ++x) {
      next[y][x] = (unsigned char)((in[y][x] + in[y][(x + 1) % WIDTH] + in[y][(x + WIDTH - 1) % WIDTH] +
                                    in[(y + 1) % HEIGHT][x] + in[(y + HEIGHT - 1) % HEIGHT][x] + 2) /
                                   5);
    }
  }
  memcpy(in, next, sizeof in);
}

int main(void) {
  for (int i = 0; i < WIDTH * HEIGHT; ++i) in[i / WIDTH][i % WIDTH] = (unsigned char)rand();

  const gtune_images images = {.width = WIDTH, .height = HEIGHT, .pixel = GTUNE_U8};
  gtune_smooth* plan = NULL;
  if (gtune_smooth_create(&plan, &images, ROUNDS, GTUNE_ROUND_NEAREST) != GTUNE_OK ||
      gtune_smooth_run(plan, in, out, 1) != GTUNE_OK) {
    fprintf(stderr, "%s\n", gtune_smooth_last_error());
    gtune_smooth_destroy(plan);
    return 1;
  }
  for (int round = 0; round < ROUNDS; ++round) one_plain_round();
  const int is_right = memcmp(in, out, sizeof in) == 0;
  printf("%s, from %s.\n", is_right ? "Right" : "Wrong", gtune_smooth_describe(plan));
  gtune_smooth_destroy(plan);
  return is_right ? 0 : 1;
}
