import java.util.ArrayDeque;
import java.util.Scanner;

/** Breadth-first search with a queue. Both marbles advance a cell at a time, together. */
public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int height = in.nextInt(), width = in.nextInt();
        StringBuilder cells = new StringBuilder();
        for (int row = 0; row < height; row++) cells.append(in.next());
        System.out.println(fewestTilts(cells.toString(), width));
    }

    static int fewestTilts(String cells, int width) {
        int hole = cells.indexOf('O');
        boolean[][] seen = new boolean[cells.length()][cells.length()];
        ArrayDeque<int[]> queue = new ArrayDeque<>();
        queue.add(new int[] {cells.indexOf('R'), cells.indexOf('B'), 0});
        while (!queue.isEmpty() && queue.peek()[2] < 10) {
            int[] from = queue.remove();
            for (int step : new int[] {-1, 1, -width, width}) {
                int red = from[0], blue = from[1];
                for (int tick = 0; tick < 10; tick++) {
                    if (canAdvance(cells, red, blue, step)) red += step;
                    if (canAdvance(cells, blue, red, step)) blue += step;
                }
                if (blue == hole || seen[red][blue]) continue;
                if (red == hole) return from[2] + 1;
                seen[red][blue] = true;
                queue.add(new int[] {red, blue, from[2] + 1});
            }
        }
        return -1;
    }

    static boolean canAdvance(String cells, int at, int other, int step) {
        if (cells.charAt(at) == 'O') return false;
        char ahead = cells.charAt(at + step);
        return ahead == 'O' || (ahead != '#' && at + step != other);
    }
}
