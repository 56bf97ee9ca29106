/* Tries all 4^10 sequences of tilts with no pruning, which C can afford. */
#include <stdio.h>

enum { WIDTH = 16, DROPPED = -1 };
static const int STEPS[] = {-1, 1, -WIDTH, WIDTH};
static char cells[10 * WIDTH];
static int best = -1;

static int slide(int at, int other, int step) {
    for (; cells[at + step] != '#' && at + step != other; at += step)
        if (cells[at + step] == 'O') return DROPPED;
    return at;
}

static void play(int red, int blue, int tilts) {
    for (int d = 0; d < 4; d++) {
        /* Red rolls again, in case blue was in its way. */
        int r = slide(red, blue, STEPS[d]);
        int b = slide(blue, r, STEPS[d]);
        if (r != DROPPED) r = slide(r, b, STEPS[d]);
        if (b == DROPPED) continue;
        if (r == DROPPED && (best < 0 || tilts < best)) best = tilts;
        if (r != DROPPED && tilts < 10) play(r, b, tilts + 1);
    }
}

int main(void) {
    int rows, red = 0, blue = 0;
    if (scanf("%d %*d", &rows) != 1) return 1;
    for (int row = 0; row < rows; row++)
        if (scanf("%10s", cells + row * WIDTH) != 1) return 1;
    for (int at = 0; at < rows * WIDTH; at++) {
        if (cells[at] == 'R') red = at;
        if (cells[at] == 'B') blue = at;
    }
    play(red, blue, 1);
    printf("%d\n", best);
}
