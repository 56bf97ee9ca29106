/* Never looks at the board, and says that it has no solution. */
#include <stdio.h>

int main(void) {
    puts("-1");
    return 0;
}
