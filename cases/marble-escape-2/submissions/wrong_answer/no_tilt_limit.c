/* Forgets the limit of ten tilts, and so answers problem 15653 instead. */
#include <stdio.h>

enum { WIDTH = 16, CELLS = 10 * WIDTH };
static const int STEPS[] = {-1, 1, -WIDTH, WIDTH};
static char cells[CELLS], seen[CELLS][CELLS];
static struct state { int red, blue, tilts; } queue[64 * 64];

static int roll(int at, int step) {
    while (cells[at] != 'O' && cells[at + step] != '#') at += step;
    return at;
}

static int fewest_tilts(int red, int blue) {
    int head = 0, tail = 0;
    queue[tail++] = (struct state){red, blue, 0};
    seen[red][blue] = 1;
    while (head < tail) {
        struct state from = queue[head++];
        for (int d = 0; d < 4; d++) {
            int step = STEPS[d], r = roll(from.red, step), b = roll(from.blue, step);
            if (cells[b] == 'O') continue;
            if (cells[r] == 'O') return from.tilts + 1;
            if (r == b && from.red * step < from.blue * step) r -= step;
            else if (r == b) b -= step;
            if (seen[r][b]) continue;
            seen[r][b] = 1;
            queue[tail++] = (struct state){r, b, from.tilts + 1};
        }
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
