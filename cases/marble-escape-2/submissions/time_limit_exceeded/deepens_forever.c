/* Deepens until it wins, and only then looks at the limit of ten. If the marbles can keep rolling
 * on a board with no solution, it never ends. */
#include <stdio.h>

enum { WIDTH = 16, CELLS = 10 * WIDTH };
static const int STEPS[] = {-1, 1, -WIDTH, WIDTH};
static char cells[CELLS];
static int still_rolling = 1;

static int roll(int at, int step) {
    while (cells[at] != 'O' && cells[at + step] != '#') at += step;
    return at;
}

static int wins(int red, int blue, int tilts, int last_axis) {
    for (int d = 0; d < 4; d++) {
        if (d / 2 == last_axis) continue;
        int step = STEPS[d], r = roll(red, step), b = roll(blue, step);
        if (cells[b] == 'O') continue;
        if (cells[r] == 'O') return 1;
        if (r == b && red * step < blue * step) r -= step;
        else if (r == b) b -= step;
        if (r == red && b == blue) continue;
        if (tilts > 1 && wins(r, b, tilts - 1, d / 2)) return 1;
        if (tilts == 1) still_rolling = 1;
    }
    return 0;
}

static int fewest_tilts(int red, int blue) {
    for (int tilts = 1; still_rolling; tilts++) { /* The mistake. */
        still_rolling = 0;
        if (wins(red, blue, tilts, -1)) return tilts <= 10 ? tilts : -1;
    }
    return -1;
}

int main(void) {
    int rows, red = 0, blue = 0;
    if (scanf("%d %*d", &rows) != 1) return 1;
    for (int row = 0; row < rows; row++)
        if (scanf("%10s", cells + row * WIDTH) != 1) return 1;
    for (int at = 0; at < CELLS; at++) {
        if (cells[at] == 'R') red = at;
        if (cells[at] == 'B') blue = at;
    }
    printf("%d\n", fewest_tilts(red, blue));
}
