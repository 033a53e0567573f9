int main() {
    printf("[%5d|%-5d|%05d|%+d|%.3d|%u|%#x|%ld|%zu]\n", 42, 42, -42, 42, 7, -1, 255, -(1l << 40), sizeof(int));
    // prints: [   42|42   |-0042|+42|007|4294967295|0xff|-1099511627776|4]
    printf("[%f|%8.2f|%.0f|%e|%g|%g|%g|%.3g|%f]\n", 1.5f, -3.14159, 2.5, 1234.5, 0.0001, 1e-5, 1e6, 1234.5, INFINITY);
    // prints: [1.500000|   -3.14|2|1.234500e+03|0.0001|1e-05|1e+06|1.23e+03|inf]
    printf("[%s|%6s|%-6s|%.2s|%c|%%|%*d]\n", "a", "b", "c", "def", 'g', 3, 1);
    // prints: [a|     b|c     |de|g|%|  1]
    printf("%d and %d\n", 1);  // error bad-format: needs more arguments
}
