// Iterative deepening: asks whether one tilt is enough, then two, and so on up to ten.
package main

import (
	"fmt"
	"strings"
)

var (
	cells string
	width int
)

// roll gives where a lone marble stops, and how far it went.
func roll(at, step int) (stop, distance int) {
	for cells[at] != 'O' && cells[at+step] != '#' {
		at += step
		distance++
	}
	return at, distance
}

func wins(red, blue, tilts, previous int) bool {
	for _, step := range [...]int{-1, 1, -width, width} {
		if step == previous || step == -previous {
			continue
		}
		r, redDistance := roll(red, step)
		b, blueDistance := roll(blue, step)
		switch {
		case cells[b] == 'O':
			continue
		case cells[r] == 'O':
			return true
		case r == b && redDistance > blueDistance:
			r -= step
		case r == b:
			b -= step
		}
		if tilts > 1 && wins(r, b, tilts-1, step) {
			return true
		}
	}
	return false
}

func main() {
	var height int
	fmt.Scan(&height, &width)
	for ; height > 0; height-- {
		var row string
		fmt.Scan(&row)
		cells += row
	}
	for tilts := 1; tilts <= 10; tilts++ {
		if wins(strings.Index(cells, "R"), strings.Index(cells, "B"), tilts, 0) {
			fmt.Println(tilts)
			return
		}
	}
	fmt.Println(-1)
}
