#include <stdio.h>

int main(void) {
    int rows, columns;
    scanf("%d %d", &rows, &columns)
    printf("%d\n", answer);
}
