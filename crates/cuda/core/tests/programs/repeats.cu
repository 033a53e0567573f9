// A launch that is repeated is run again for as long as it changes anything.
__global__ void count_to(int* x, int limit) {
    if (*x < limit) *x += 1;
}

int main() {
    int* x;
    cudaMallocManaged(&x, 4);
    *x = 0;
    for (int i = 0; i < 20; i++) {
        count_to<<<1, 1>>>(x, 5);
        if (i == 3 || i == 15 || i == 19) printf("%d ", *x);
        if (i == 16) *x = 0;
    }
    printf("done\n");  // prints: 4 5 3 done
}
