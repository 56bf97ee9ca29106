"""Prints one input. The same seed must always give the same input."""

import random
import sys


def main() -> None:
    chance = random.Random(int(sys.argv[-1]))
    # Small inputs reach the odd corners, and large ones catch slow programs.
    count = chance.randint(1, chance.choice([3, 10, 1000]))
    largest = chance.choice([5, 1000])
    print(count)
    print(*(chance.randint(-largest, largest) for _ in range(count)))


if __name__ == "__main__":
    main()
