// The workloads in plain C: the same float arithmetic for each pixel as our kernels, with OpenMP over rows.
// native.ts defines the macros and describes the exchange.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#if FLOATS
typedef float Channel;
#define STORED(value) (value)
#else
typedef unsigned char Channel;
#define STORED(value) ((Channel)((value) + 0.5f))
#endif

typedef struct {
  const Channel *pixels;
  int width, height;
} Image;

static inline int clamp(int value, int last) { return value < 0 ? 0 : value > last ? last : value; }

static inline const Channel *pixel(Image image, int x, int y) {
  static const Channel black[CHANNELS];
  if (BORDER && ((unsigned)x >= (unsigned)image.width || (unsigned)y >= (unsigned)image.height)) return black;
  return image.pixels + (clamp(y, image.height - 1) * image.width + clamp(x, image.width - 1)) * CHANNELS;
}

static inline void bilinear(Image image, float u, float v, Channel *restrict out) {
  float left = floorf(u), top = floorf(v), across = u - left, down = v - top;
  int x = (int)left, y = (int)top;
  const Channel *a = pixel(image, x, y), *b = pixel(image, x + 1, y);
  const Channel *c = pixel(image, x, y + 1), *d = pixel(image, x + 1, y + 1);
  for (int i = 0; i < CHANNELS; i++) {
    float upper = a[i] + (b[i] - a[i]) * across, lower = c[i] + (d[i] - c[i]) * across;
    out[i] = STORED(upper + (lower - upper) * down);
  }
}
#define upscale bilinear
#define rotate bilinear

static inline void blur(Image image, float u, float v, Channel *restrict out) {
  static const float weights[] = {WEIGHTS};
  float sum[CHANNELS] = {0};
  for (int y = 0; y < 5; y++) {
    for (int x = 0; x < 5; x++) {
      const Channel *tap = pixel(image, (int)u + x - 2, (int)v + y - 2);
      for (int i = 0; i < CHANNELS; i++) sum[i] += tap[i] * (weights[x] * weights[y]);
    }
  }
  for (int i = 0; i < CHANNELS; i++) out[i] = STORED(sum[i]);
}

static inline void mandelbrot(Image image, float u, float v, Channel *restrict out) {
  float x = 0, y = 0;
  int count = 0;
  for (; count < ITERATIONS && x * x + y * y <= 4; count++) {
    float next = x * x - y * y + u;
    y = 2 * x * y + v;
    x = next;
  }
  *out = count;
}

static void row(Image source, const float *restrict map, int y, int width, Channel *restrict out) {
  float u = map[1] * y + map[2], v = map[4] * y + map[5];
  for (int x = 0; x < width; x++) TASK(source, map[0] * x + u, map[3] * x + v, out + x * CHANNELS);
}

int main(int count, char **args) {
  int threads = atoi(args[1]), repeats = atoi(args[3]), width = atoi(args[6]), height = atoi(args[7]);
  Image source = {NULL, atoi(args[4]), atoi(args[5])};
  float map[6];
  for (int i = 0; i < 6; i++) map[i] = atof(args[8 + i]);
  size_t pixelBytes = CHANNELS * sizeof(Channel), sourcePixels = (size_t)source.width * source.height;
  Channel *input = malloc(sourcePixels * pixelBytes), *output = malloc((size_t)width * height * pixelBytes);
  if (fread(input, pixelBytes, sourcePixels, stdin) != sourcePixels) return 1;
  source.pixels = input;

  double fastest = INFINITY, end = omp_get_wtime() + atof(args[2]) / 1000;
  for (int run = 0; run <= repeats || omp_get_wtime() < end; run++) {
    double start = omp_get_wtime();
#pragma omp parallel for num_threads(threads) schedule(dynamic, 4)
    for (int y = 0; y < height; y++) row(source, map, y, width, output + y * width * CHANNELS);
    fastest = fmin(fastest, (omp_get_wtime() - start) * 1000);
  }
  fwrite(&fastest, sizeof fastest, 1, stdout);
  fwrite(output, pixelBytes, (size_t)width * height, stdout);
}
