#include "board.h"

char board[10][16];

int roll(int cell, int step, int other) {
    for (;; cell += step) {
        char ahead = board[(cell + step) / 16][(cell + step) % 16];
        if (ahead == '#' || cell + step == other) return cell;
        if (ahead == 'O') return 0;
    }
}
