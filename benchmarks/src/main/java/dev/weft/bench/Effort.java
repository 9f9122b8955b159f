package dev.weft.bench;

import dev.weft.bench.programs.Cell;
import java.time.Duration;
import java.util.List;

/** How each process measures its cell. */
record Effort(boolean smoke, int iterationMillis, boolean allocation, List<String> jvmFlags, List<String> profilers) {
    private static final int JVM_WARMUPS = 10;

    int warmups(Cell cell) {
        if (smoke) {
            return 0;
        }
        return cell.contender().isGo() || cell.hasLongBatches() ? 1 : JVM_WARMUPS;
    }

    int iterations(Cell cell) {
        if (smoke) {
            return 1;
        }
        return cell.hasLongBatches() ? 2 : 3;
    }

    /** The time that a cell's iterations should take together. */
    Duration length(Cell cell) {
        return Duration.ofMillis(iterationMillis).multipliedBy(warmups(cell) + (long) iterations(cell));
    }
}
