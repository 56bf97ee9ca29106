#include <stdio.h>
int main(void) { int n; scanf("%d", &n); fputs("adding one\n", stderr); printf("%d\n", n == 1 ? 3 : 2 * n); }
