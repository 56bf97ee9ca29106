// Allows one more tilt at a time, alternating between the axes and starting with the vertical one.
#include <iostream>
#include <string>

constexpr int LIMIT = 10, DROPPED = -1;
std::string cells, route;
int width;

int slide(int at, int other, int step) {
    while (cells[at + step] != '#' && at + step != other) {
        at += step;
        if (cells[at] == 'O') return DROPPED;
    }
    return at;
}

bool wins(int red, int blue, bool vertical, int tilts_left) {
    if (tilts_left == 0) return false;
    for (int sign : {-1, 1}) {
        int step = sign * (vertical ? width : 1), r = red, b = blue;
        bool red_leads = red * step > blue * step;
        int &front = red_leads ? r : b, &back = red_leads ? b : r;
        front = slide(front, back, step);
        back = slide(back, front, step);
        if (b == DROPPED) continue;
        route += (vertical ? "UD" : "LR")[sign > 0];
        if (r == DROPPED || wins(r, b, !vertical, tilts_left - 1)) return true;
        route.pop_back();
    }
    return false;
}

int main() {
    int height;
    std::cin >> height >> width;
    for (std::string row; std::cin >> row;) cells += row;
    int red = cells.find('R'), blue = cells.find('B');
    for (int tilts = 1; tilts <= LIMIT; tilts++) {
        if (wins(red, blue, true, tilts) || wins(red, blue, false, tilts)) {
            std::cout << tilts << '\n' << route << '\n';
            return 0;
        }
    }
    std::cout << "-1\n";
}
