package dev.weft.bench;

import dev.weft.bench.programs.Workload;

/** One quantity of one workload, which is one row of a table. Less is always better. */
record Row(Workload workload, Quantity quantity) {
    enum Quantity {
        AMOUNT,
        CPU,
        ALLOCATION
    }

    static Row of(Workload workload) {
        return new Row(workload, Quantity.AMOUNT);
    }

    double in(Result result) {
        return switch (quantity) {
            case AMOUNT -> result.amount();
            case CPU -> result.cpuNanos();
            case ALLOCATION -> result.allocatedBytes();
        };
    }

    String unit() {
        return switch (quantity) {
            case AMOUNT -> workload.unit();
            case CPU -> "ns of CPU";
            case ALLOCATION -> "bytes allocated";
        };
    }

    /** As a list of wins or losses names it. */
    String label() {
        return switch (quantity) {
            case AMOUNT -> "`" + workload + "`";
            case CPU -> "`" + workload + "` CPU";
            case ALLOCATION -> "`" + workload + "` allocation";
        };
    }
}
