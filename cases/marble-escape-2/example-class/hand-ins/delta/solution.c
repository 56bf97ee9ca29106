#include <stdio.h>

int main(void) {
    puts("Enter the board:");
    puts("-1");
}
