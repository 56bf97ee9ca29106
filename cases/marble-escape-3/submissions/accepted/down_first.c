/* Breadth-first search in the order D, U, R, L: the opposite of the stored answers. */
#include <stdio.h>

enum { WIDTH = 16, CELLS = 10 * WIDTH };
static const int STEPS[] = {WIDTH, -WIDTH, 1, -1};
static const char LETTERS[] = "DURL";
static char cells[CELLS], seen[CELLS][CELLS];
static struct state { int red, blue, tilts, parent, direction; } queue[64 * 64];

static int roll(int at, int step) {
    while (cells[at] != 'O' && cells[at + step] != '#') at += step;
    return at;
}

/* Returns the place in the queue of the winning tilt, or 0. */
static int search(int red, int blue) {
    int tail = 0;
    queue[tail++] = (struct state){red, blue, 0, 0, 0};
    seen[red][blue] = 1;
    for (int head = 0; head < tail && queue[head].tilts < 10; head++) {
        struct state from = queue[head];
        for (int d = 0; d < 4; d++) {
            int step = STEPS[d], r = roll(from.red, step), b = roll(from.blue, step);
            if (cells[b] == 'O') continue;
            if (r == b && from.red * step < from.blue * step) r -= step;
            else if (r == b) b -= step;
            if (seen[r][b]) continue;
            seen[r][b] = 1;
            queue[tail++] = (struct state){r, b, from.tilts + 1, head, d};
            if (cells[r] == 'O') return tail - 1;
        }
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
    int win = search(red, blue);
    char route[12] = "";
    for (int at = win; at; at = queue[at].parent)
        route[queue[at].tilts - 1] = LETTERS[queue[at].direction];
    if (win) printf("%d\n%s\n", queue[win].tilts, route);
    else puts("-1");
}
