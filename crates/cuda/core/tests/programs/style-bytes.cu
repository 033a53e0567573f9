// A thread fills and copies memory of its own, and counts down with an atomic.
// prints: 0 2 3f800000 ababab00 cdcd 2

__global__ void fill(float4* sums, unsigned* words, void* bytes, int count) {
  float4 own[2][2];
  memset(own, 0, sizeof(own));
  own[1][1].y += 2;
  sums[0] = own[1][1];
  const float one = count / 3.0f;
  unsigned bits;
  memcpy(&bits, &one, sizeof bits);
  words[0] = bits;
  memset((char*)&words[1] + 1, 0xab, count);
  const short halves[2] = {short(0xcdcd), 1};
  memcpy(bytes, halves, 2);
  for (int i = 0; i < 5; i++) atomicDec(&words[3], 6);
}

int main() {
  float4* sums;
  unsigned* words;
  cudaMallocManaged(&sums, sizeof *sums);
  cudaMallocManaged(&words, 4 * sizeof *words);
  memset(words, 0, 4 * sizeof *words);
  fill<<<1, 1>>>(sums, words, &words[2], 3);
  cudaDeviceSynchronize();
  printf("%g %g %x %x %x %u\n", sums->x, sums->y, words[0], words[1], words[2], words[3]);
}
