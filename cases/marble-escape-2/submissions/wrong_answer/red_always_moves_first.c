/* Always moves red first, so red stops behind a blue marble that is about to roll away. */
#include <stdio.h>

enum { WIDTH = 16, CELLS = 10 * WIDTH };
static const int STEPS[] = {-1, 1, -WIDTH, WIDTH};
static char cells[CELLS], seen[CELLS][CELLS];
static struct state { int red, blue, tilts; } queue[64 * 64];

static int roll(int at, int other, int step) {
    for (; cells[at] != 'O' && cells[at + step] != '#'; at += step)
        if (at + step == other && cells[other] != 'O') break;
    return at;
}

static int fewest_tilts(int red, int blue) {
    int head = 0, tail = 0;
    queue[tail++] = (struct state){red, blue, 0};
    seen[red][blue] = 1;
    while (head < tail) {
        struct state from = queue[head++];
        if (from.tilts >= 10) break;
        for (int d = 0; d < 4; d++) {
            int r = roll(from.red, from.blue, STEPS[d]); /* The mistake. */
            int b = roll(from.blue, r, STEPS[d]);
            if (cells[b] == 'O') continue;
            if (cells[r] == 'O') return from.tilts + 1;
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
