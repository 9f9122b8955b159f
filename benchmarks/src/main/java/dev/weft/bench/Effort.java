package dev.weft.bench;

import dev.weft.bench.programs.Cell;
import java.time.Duration;
import java.util.List;

/** How each process measures its cell. */
record Effort(boolean smoke, int iterationMillis, boolean allocation, List<String> jvmFlags, List<String> profilers) {
    private static final int JVM_WARMUPS = 10;
    private static final int JVM_WARMUPS_OF_LONG_BATCHES = 3;

    int warmups(Cell cell) {
        if (smoke) {
            return 0;
        }
        if (cell.contender().isGo()) {
            return 1;
        }
        return cell.hasLongBatches() ? JVM_WARMUPS_OF_LONG_BATCHES : JVM_WARMUPS;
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
