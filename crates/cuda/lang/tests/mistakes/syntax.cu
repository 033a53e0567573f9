int main() {
  int x = 1  // error syntax: expected `;`, but found `return`
  return x;
}

int main() {  // error syntax: this `{` is never closed

/* never closed  // error syntax: this comment is never closed

const char* text = "open;  // error syntax: this quote is never closed

void a() { int x = 1.2.3; }  // error syntax: `1.2.3` is not a number
void b() { char c = 'ab'; }  // error syntax: one character
void c() { break; }  // error syntax: this `break` is not in a loop
void d() { else; }  // error syntax: expected a statement
void e() { int x = float; }  // error syntax: found the type `float`
void f() { int for = 1; }  // error syntax: expected a name
void g() { max(1, 2,); }  // error syntax: more after the comma
void h(int x) { switch (x) { case 0: if (x) { case 1:; } } }  // error syntax: directly in the braces

__global__ void kernel() {}
void a() { kernel<<<1>>>(); }  // error syntax: a launch takes a grid and a block
void b() { kernel<<<1, 1>>(); }  // error syntax: has no `>>>`

#include "tile.cuh"  // error missing-header: there is no file `tile.cuh`

#include stdio.h  // error syntax: must stand in quotes

#if 1  // error syntax: has no `#endif`

#endif  // error syntax: has no `#if`

#if 1 +  // error syntax: this condition cannot be read
#endif

#defin X  // error syntax: this `#defin` cannot be read

#define ADD(a, b) a + b
int x = ADD(1);  // error syntax: takes 2 arguments, not 1

#if __CUDA_ARCH__ < 900
#error It needs Hopper  // error error-directive: It needs Hopper
#endif

#warning Slow  // warning warning-directive: Slow

#define AT(i) missing[i]
void f() { AT(0) = 1; }  // error unknown-name: `missing` is not declared

void f() {
#pragma unroll  // warning ignored: stands before no loop
  int x = 0;
  x++;
}

#include <vector>
#include <stdio.h>
#include <helper_math.h>
#include "timer.h"
int main() { StartTimer(); }  // error unknown-name: It may come from `helper_math.h` or `timer.h`, which

#include "linked.h"  // error missing-header: a symbolic link that leads outside that folder is not followed
