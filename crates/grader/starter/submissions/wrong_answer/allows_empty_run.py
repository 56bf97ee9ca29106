"""Wrong: it prints 0 if every number is negative. `grader verify` checks that a case catches this."""


def main() -> None:
    input()
    best = ending_here = 0
    for number in map(int, input().split()):
        ending_here = max(ending_here + number, 0)
        best = max(best, ending_here)
    print(best)


if __name__ == "__main__":
    main()
