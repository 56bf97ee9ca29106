"""Keeps the set of positions that each number of tilts can reach."""

import sys


def fewest_tilts(cells, width):
    def roll(at, step):
        while cells[at] != "O" and cells[at + step] != "#":
            at += step
        return at

    hole = cells.index("O")
    level = {(cells.index("R"), cells.index("B"))}
    for tilts in range(1, 11):
        reached = set()
        for red, blue in level:
            for step in (-1, 1, -width, width):
                r, b = roll(red, step), roll(blue, step)
                if b == hole:
                    continue
                if r == hole:
                    return tilts
                if r != b:
                    reached.add((r, b))
                elif red * step < blue * step:
                    reached.add((r - step, b))
                else:
                    reached.add((r, b - step))
        level = reached
    return -1


_, columns, *rows = sys.stdin.read().split()
print(fewest_tilts("".join(rows), int(columns)))
