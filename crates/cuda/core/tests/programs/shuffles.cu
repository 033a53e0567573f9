__global__ void exchange() {
    const unsigned all = 0xffffffff;
    int t = threadIdx.x;
    int named = __shfl_sync(all, t, 3, 8), up = __shfl_up_sync(all, t, 2, 8), down = __shfl_down_sync(all, t, 2, 8);
    double crossed = __shfl_xor_sync(all, t + 0.5, 16);
    unsigned odd = __ballot_sync(all, t % 2);
    int votes = 10 * __any_sync(all, t == 5) + __all_sync(all, t > 0);
    if (t == 9 || t == 14) printf("%d %d %d %.1f %x %d %x\n", named, up, down, crossed, odd, votes, __activemask());
    // prints: 11 9 11 25.5 aaaaaaaa 10 4200
    // prints: 11 12 14 30.5 aaaaaaaa 10 4200
    if (t < 16)  // also divergent-mask
        __shfl_down_sync(all, t, 8);  // warning divergent-mask: thread 16 of block 0
}

int main() { exchange<<<1, 32>>>(); }
