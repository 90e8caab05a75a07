#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct Particle {
  float mass;
  int id;
  double position[2];
};

enum class Mode : unsigned char { kOff, kOn };

__global__ void numbers(double* out, bool flag, signed char small, unsigned short count, int n,
                        float factor, size_t large, double exact, Mode mode, __half narrow,
                        __nv_bfloat16 brain) {
  double all[] = {double(flag),
                  double(small),
                  double(count),
                  double(n),
                  factor,
                  double(large),
                  exact,
                  double(mode),
                  __half2float(narrow),
                  __bfloat162float(brain)};
  for (int i = 0; i < 10; i++) out[i] = all[i];
}

__global__ void structs(Particle* out, char tag, Particle particle, float4 shift) {
  particle.mass += shift.w;
  particle.id += tag;
  *out = particle;
}

__global__ void pointers(int* counts, const float4* vectors, void* anything, const char* text,
                         float (*rows)[3], __half2* pairs) {
  *counts = !vectors + !anything + !text + !rows + !pairs;
}
