// Cells are numbered row * 16 + column.
extern char board[10][16];

// Rolls a marble until a wall or the other marble stops it. Gives 0 if it drops.
int roll(int cell, int step, int other);
