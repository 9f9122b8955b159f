package dev.weft.bench;

import dev.weft.bench.programs.Workload;

/**
 * What one process measured. A quantity that it did not measure is NaN.
 *
 * @param amount in the workload's {@linkplain Workload#unit unit}
 * @param cpuNanos the whole process's CPU time per operation
 * @param allocatedBytes per operation
 */
record Result(double amount, double cpuNanos, double allocatedBytes) {
    static Result of(double amount) {
        return new Result(amount, Double.NaN, Double.NaN);
    }
}
