"""Exits 0 if the input keeps the statement's rules, and otherwise says which one it breaks."""

import re
import sys

INTEGER = "(?:0|-?[1-9][0-9]*)"


def main() -> None:
    text = sys.stdin.read()
    if not re.fullmatch(f"{INTEGER}\n{INTEGER}(?: {INTEGER})*\n", text):
        sys.exit("expected a line with n, and a line of integers with single spaces")
    count, *numbers = map(int, text.split())
    if not 1 <= count <= 1000:
        sys.exit(f"n is {count}, and must be from 1 to 1000")
    if len(numbers) != count:
        sys.exit(f"n is {count}, but {len(numbers)} numbers follow")
    if any(abs(number) > 1000 for number in numbers):
        sys.exit("every number must be from -1000 to 1000")


if __name__ == "__main__":
    main()
