// Loops with constant bounds are unrolled only while that stays small, however deeply they nest.
__global__ void count(int* total, int step) {
    int sum = 0;
    for (int a = 0; a < 100; a++)
        for (int b = 0; b < 60; b++)
            for (int c = 0; c < 60; c++)
                for (int d = 0; d < 3; d++) sum += step ^ d;
    printf("%d\n", sum);  // prints: 1440000
}

int main() { count<<<1, 1>>>(nullptr, 1); }
