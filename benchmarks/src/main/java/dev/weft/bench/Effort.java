package dev.weft.bench;

import dev.weft.bench.programs.Cell;
import dev.weft.bench.programs.Workload;
import java.time.Duration;
import java.util.List;

/** How each process measures its cell. */
record Effort(Depth depth, int iterationMillis, boolean allocation, List<String> jvmFlags, List<String> profilers) {
    /** The iterations to warm a JVM up and to measure: for short batches, and then for long ones. */
    enum Depth {
        SMOKE(0, 1, 0, 1),
        QUICK(7, 3, 2, 1),
        /** Outlasts the compilers' work. */
        FULL(12, 5, 4, 3);

        private final int warmups;
        private final int iterations;
        private final int longWarmups;
        private final int longIterations;

        Depth(int warmups, int iterations, int longWarmups, int longIterations) {
            this.warmups = warmups;
            this.iterations = iterations;
            this.longWarmups = longWarmups;
            this.longIterations = longIterations;
        }
    }

    boolean smoke() {
        return depth == Depth.SMOKE;
    }

    int warmups(Cell cell) {
        int ofJvm = cell.hasLongBatches() ? depth.longWarmups : depth.warmups;
        // Its channel calls are rare, so they are compiled late, and the compiler then takes a core from the workers.
        if (cell.workload() == Workload.POOL) {
            ofJvm *= 4;
        }
        return cell.contender().isGo() ? Math.min(ofJvm, 1) : ofJvm;
    }

    int iterations(Cell cell) {
        return cell.hasLongBatches() ? depth.longIterations : depth.iterations;
    }

    /** The time that a cell's iterations should take together. */
    Duration length(Cell cell) {
        return Duration.ofMillis(iterationMillis).multipliedBy(warmups(cell) + (long) iterations(cell));
    }
}
