"""Gives the right answers. It tries every run, since being plainly right matters more than speed."""

from itertools import accumulate


def main() -> None:
    count = int(input())
    numbers = [int(word) for word in input().split()]
    print(max(max(accumulate(numbers[start:])) for start in range(count)))


if __name__ == "__main__":
    main()
