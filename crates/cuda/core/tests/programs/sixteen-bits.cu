// A float that is just past a tie rounds away from it, and a tie goes to the neighbour whose last bit is 0.
// prints: 3c01 3c00 1.0078125 1
// prints: 3 7 258 2

__global__ void mix(half2* halves, __nv_bfloat162* pair) {
  *halves = __hfma2(h2sqrt(*halves), *halves, -__float2half2_rn(1)) + __floats2half2_rn(3, 0);
  *pair = __hmax2(*pair * *pair + *pair, __float2bfloat162_rn(2)) - __floats2bfloat162_rn(14, 0);
}

int main() {
  float tie = 1 + 1.0f / 2048, wide_tie = 1 + 1.0f / 256;
  printf("%x %x %.8g %.8g\n", __half_as_ushort(__float2half(tie + FLT_EPSILON)), __half_as_ushort(__float2half(tie)),
         float(__float2bfloat16(wide_tie + FLT_EPSILON)), float(__float2bfloat16(wide_tie)));
  half2* halves;
  __nv_bfloat162* pair;
  cudaMallocManaged(&halves, 4);
  cudaMallocManaged(&pair, 4);
  *halves = __floats2half2_rn(1, 4);
  *pair = __floats2bfloat162_rn(16, 0.5f);
  mix<<<1, 1>>>(halves, pair);
  printf("%g %g %g %g\n", __low2float(*halves), __high2float(*halves), __low2float(*pair), __high2float(*pair));
}
