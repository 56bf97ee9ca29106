/* Stops at the first win of a depth-first search. Its routes do win, but may not be shortest. */
#include <stdio.h>

enum { WIDTH = 16, CELLS = 10 * WIDTH };
static const int STEPS[] = {-1, 1, -WIDTH, WIDTH};
static char cells[CELLS], route[11];

static int roll(int at, int step) {
    while (cells[at] != 'O' && cells[at + step] != '#') at += step;
    return at;
}

/* Returns the length of a winning route, or 0. */
static int search(int red, int blue, int tilts) {
    for (int d = 0; d < 4 && tilts < 10; d++) {
        int step = STEPS[d], r = roll(red, step), b = roll(blue, step);
        if (cells[b] == 'O') continue;
        if (r == b && red * step < blue * step) r -= step;
        else if (r == b) b -= step;
        if (r == red && b == blue) continue;
        route[tilts] = "LRUD"[d];
        int length = cells[r] == 'O' ? tilts + 1 : search(r, b, tilts + 1);
        if (length) return length; /* The mistake. */
    }
    return 0;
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
    int length = search(red, blue, 0);
    if (length) printf("%d\n%.*s\n", length, length, route);
    else puts("-1");
}
