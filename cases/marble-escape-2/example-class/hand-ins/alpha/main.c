#include <stdio.h>

#include "board.h"

static int best = 11;

// Tilts both ways along one axis, and then along the other.
static void search(int red, int blue, int axis, int tilts) {
    for (int step = -axis; step <= axis && tilts < best; step += 2 * axis) {
        int r = roll(red, step, blue), b = roll(blue, step, r);
        if (r) r = roll(r, step, b);
        if (b && !r) best = tilts;
        if (b && r) search(r, b, 17 - axis, tilts + 1);
    }
}

int main(void) {
    int rows, red = 0, blue = 0;
    if (scanf("%d %*d", &rows) != 1) return 1;
    for (int row = 0; row < rows && scanf("%15s", board[row]) == 1; row++) {
        for (int column = 0; board[row][column]; column++) {
            if (board[row][column] == 'R') red = row * 16 + column;
            if (board[row][column] == 'B') blue = row * 16 + column;
        }
    }
    search(red, blue, 1, 1);
    search(red, blue, 16, 1);
    printf("%d\n", best > 10 ? -1 : best);
}
