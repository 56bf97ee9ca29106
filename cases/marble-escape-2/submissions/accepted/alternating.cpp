// Tries the sequences that alternate between the axes. The marble in front moves first.
#include <algorithm>
#include <iostream>
#include <string>

constexpr int LIMIT = 10, DROPPED = -1;
std::string cells;
int width;

int slide(int at, int other, int step) {
    while (cells[at + step] != '#' && at + step != other) {
        at += step;
        if (cells[at] == 'O') return DROPPED;
    }
    return at;
}

// The number of the winning tilt, or more than LIMIT. `axis` is the step between cells along it.
int fewest(int red, int blue, int axis, int tilt) {
    int best = LIMIT + 1;
    if (tilt > LIMIT) return best;
    for (int step : {-axis, axis}) {
        int r = red, b = blue;
        bool red_leads = red * step > blue * step;
        int &front = red_leads ? r : b, &back = red_leads ? b : r;
        front = slide(front, back, step);
        back = slide(back, front, step);
        if (b == DROPPED) continue;
        if (r == DROPPED) return tilt;
        best = std::min(best, fewest(r, b, axis == 1 ? width : 1, tilt + 1));
    }
    return best;
}

int main() {
    int height;
    std::cin >> height >> width;
    for (std::string row; std::cin >> row;) cells += row;
    int red = cells.find('R'), blue = cells.find('B');
    int best = std::min(fewest(red, blue, 1, 1), fewest(red, blue, width, 1));
    std::cout << (best <= LIMIT ? best : -1) << '\n';
}
