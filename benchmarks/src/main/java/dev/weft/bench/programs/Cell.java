package dev.weft.bench.programs;

/** One workload on one contender, with its number of tasks and of operations in a batch. */
public record Cell(Workload workload, Contender contender, int tasks, int operations) {
    /** Just large enough to show that the program works. */
    public Cell tiny() {
        return new Cell(workload, contender, Math.min(tasks, 200), Math.min(operations, 1_000));
    }

    /** Whether one batch is long enough to warm up a JVM. */
    public boolean hasLongBatches() {
        return tasks >= 100_000 && operations > 100_000;
    }

    /** Every batch counts the operations whose outcome it found right, and that must be all of them. */
    void check(int verified) {
        if (verified != operations) {
            throw new IllegalStateException(this + " verified " + verified + " of " + operations + " operations");
        }
    }

    @Override
    public String toString() {
        return workload + " on " + contender;
    }
}
