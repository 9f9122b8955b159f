package dev.weft.bench.programs;

import java.lang.management.ManagementFactory;
import java.util.Arrays;

/** Measures, in a JVM of its own, what JMH cannot: memory that stays in use, and CPU time while nothing happens. */
public final class Probe {
    private Probe() {}

    /** Takes the components of a {@link Cell}, and prints its sample as the Go program does. */
    public static void main(String[] args) {
        var cell = new Cell(
                Workload.valueOf(args[0]),
                Contender.valueOf(args[1]),
                Integer.parseInt(args[2]),
                Integer.parseInt(args[3]));
        System.out.println("sample " + measure(cell));
    }

    private static double measure(Cell cell) {
        return switch (cell.workload()) {
            case PARKED -> bytesPerParkedTask(cell);
            case MILLION -> heapKeptByBatch(Session.start(cell)) / 1e6;
            case MILLION_RUNS -> KitPrograms.heapGainedBySearch(cell) / 1e3;
            case IDLE -> idleMicrosPerSecond(cell);
            default -> throw new IllegalArgumentException(cell + " is a JMH benchmark");
        };
    }

    private static double bytesPerParkedTask(Cell cell) {
        var session = Session.start(cell);
        session.runBatch(); // Gets the tasks' code compiled: interpreted frames are several times larger.
        return heapKeptByBatch(session) / cell.operations();
    }

    private static double heapKeptByBatch(Session session) {
        long before = liveHeap();
        session.runBatch();
        return (double) (liveHeap() - before);
    }

    static long liveHeap() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    private static double idleMicrosPerSecond(Cell cell) {
        var session = Session.start(cell);
        session.runBatch(); // Loads the classes that sleeping needs.
        long cpu = cpuNanosOfOtherThreads();
        long start = System.nanoTime();
        session.runBatch();
        return 1e6 * (double) (cpuNanosOfOtherThreads() - cpu) / (double) (System.nanoTime() - start);
    }

    private static long cpuNanosOfOtherThreads() {
        var threads = ManagementFactory.getThreadMXBean();
        long self = Thread.currentThread().threadId();
        return Arrays.stream(threads.getAllThreadIds())
                .filter(id -> id != self)
                .map(id -> Math.max(0, threads.getThreadCpuTime(id)))
                .sum();
    }
}
