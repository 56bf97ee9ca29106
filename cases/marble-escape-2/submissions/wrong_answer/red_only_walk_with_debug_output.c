/* Walks red alone through the maze, depth first, and counts its changes of direction. Blue is a
 * fixed wall, red may turn in mid-roll, and all branches share one visited grid. It also prints
 * its path, so it fails even where its last line is right. */
#include <stdio.h>

enum { WIDTH = 16, CELLS = 10 * WIDTH };
static const int STEPS[] = {-1, 1, -WIDTH, WIDTH};
static char cells[CELLS], seen[CELLS];
static int best = -1;

static void walk(int at, int heading, int turns) {
    if (cells[at] == 'O') {
        if (turns <= 10 && (best < 0 || turns < best)) best = turns;
        return;
    }
    printf("at %d %d after %d turns\n", at / WIDTH, at % WIDTH, turns);
    seen[at] = 1;
    for (int d = 0; d < 4; d++) {
        int next = at + STEPS[d];
        if (cells[next] == '#' || cells[next] == 'B' || seen[next]) continue;
        walk(next, d, turns + (d != heading));
    }
}

int main(void) {
    int rows, red = 0;
    if (scanf("%d %*d", &rows) != 1) return 1;
    for (int row = 0; row < rows; row++)
        if (scanf("%10s", cells + row * WIDTH) != 1) return 1;
    for (int at = 0; at < CELLS; at++)
        if (cells[at] == 'R') red = at;
    walk(red, -1, 0);
    printf("%d\n", best);
}
