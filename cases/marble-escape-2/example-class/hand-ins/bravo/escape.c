#include <stdio.h>
#include <string.h>

char cells[128];
int width, distance[128][128];

int slide(int at, int by, int blocker) {
    while (cells[at] != 'O' && cells[at + by] != '#' && (at + by != blocker || cells[blocker] == 'O')) at += by;
    return at;
}

int main(void) {
    int height;
    scanf("%d%d", &height, &width);
    for (int y = 0; y < height; y++) scanf("%s", cells + y * width);
    distance[strchr(cells, 'R') - cells][strchr(cells, 'B') - cells] = 1;
    int moves[] = {-1, 1, -width, width};
    for (int turn = 1; turn <= 10; turn++)
        for (int state = 0; state < 128 * 128; state++)
            for (int m = 0; m < 4 && distance[state / 128][state % 128] == turn; m++) {
                int red = slide(state / 128, moves[m], state % 128);
                int blue = slide(state % 128, moves[m], red);
                red = slide(red, moves[m], blue);
                if (cells[red] == 'O') return printf("%d\n", turn), 0;
                if (cells[blue] != 'O' && !distance[red][blue]) distance[red][blue] = turn + 1;
            }
    puts("-1");
}
