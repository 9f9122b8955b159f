package dev.weft.bench;

import java.util.List;

/** What one process measured: a figure for each iteration, and the bytes it allocated per operation, or NaN. */
record Result(List<Double> iterations, double allocatedBytes) {}
