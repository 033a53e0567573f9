__global__ void nothing() {}  // also bad-launch

int main() {
    nothing<<<100 / 256, 256>>>();  // error bad-launch: its grid is 0 in x
}
