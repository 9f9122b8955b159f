package dev.weft.bench.programs;

import dev.weft.Scheduler;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.diagnostics.Snapshot;
import dev.weft.diagnostics.TaskInfo;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Measures, in a JVM of its own, what JMH cannot: memory that stays in use, idle CPU time, and a cold start. */
public final class Probe {
    static final Duration IDLE_WINDOW = Duration.ofSeconds(5);
    private static final int WARM_UP_BATCHES = 4;

    private Probe() {}

    /** Takes the components of a {@link Cell}, and prints its sample as the Go program does. */
    public static void main(String[] args) throws InterruptedException {
        var cell = new Cell(
                Workload.valueOf(args[0]),
                Contender.valueOf(args[1]),
                Integer.parseInt(args[2]),
                Integer.parseInt(args[3]));
        System.out.println("sample " + measure(cell));
    }

    private static double measure(Cell cell) throws InterruptedException {
        return switch (cell.workload()) {
            case PARKED, IDLE_SOCKET -> bytesPerParkedTask(cell);
            case MILLION -> heapKeptByBatch(Session.start(cell)) / 1e6;
            case MILLION_RUNS -> KitPrograms.heapGainedBySearch(cell) / 1e3;
            case CANCEL -> (double) MassCancellation.cpuTime(cell).toMillis();
            case IDLE -> idleMicrosPerSecond(cell);
            case SNAPSHOT -> firstSnapshotMillis(cell);
            default -> throw new IllegalArgumentException(cell + " is a JMH benchmark");
        };
    }

    private static double bytesPerParkedTask(Cell cell) {
        var session = Session.start(cell);
        // Gets the tasks' code fully compiled: the interpreter's and the first compiler's frames are several times
        // larger.
        for (int i = 0; i < WARM_UP_BATCHES; i++) session.runBatch();
        return heapKeptByBatch(session) / cell.operations();
    }

    private static double heapKeptByBatch(Session session) {
        long before = liveHeap();
        session.runBatch();
        return (double) (liveHeap() - before);
    }

    /** Of the whole process, with its compilers and collector. */
    public static Duration cpuTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    static long liveHeap() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }

    /** Each task waits on a channel of its own, so that no description of a wait is shared. */
    private static double firstSnapshotMillis(Cell cell) {
        Scheduler scheduler = Scheduler.builder().start(); // dies with the JVM, which saves unwinding the tasks
        scheduler
                .go(() -> {
                    for (int k = 0; k < cell.operations(); k++) {
                        Chan<Object> silent = Chan.unbuffered();
                        Weft.go(silent::receive);
                    }
                })
                .join();
        // The first marker runs after all of them have parked. During a collection the watchdog can take a parking task
        // for a pinned one, and give it another turn, which the second marker waits out.
        scheduler.go(() -> {}).join();
        scheduler.go(() -> {}).join();
        long start = System.nanoTime();
        Snapshot snapshot = scheduler.snapshot();
        long nanos = System.nanoTime() - start;
        for (TaskInfo task : snapshot.tasks()) {
            if (task.state() != TaskInfo.State.PARKED || task.stack().isEmpty()) {
                System.err.println("Not parked: " + task.name() + ", " + task.state() + " at " + task.stack());
            }
        }
        cell.check((int) snapshot.tasks().stream()
                .filter(task ->
                        task.state() == TaskInfo.State.PARKED && !task.stack().isEmpty())
                .count());
        return (double) nanos / 1e6;
    }

    private static double idleMicrosPerSecond(Cell cell) throws InterruptedException {
        var session = Session.start(cell);
        var batch = CompletableFuture.runAsync(session::runBatch);
        // The batch lasts a little over two windows, of which the first is for settling down.
        Thread.sleep(IDLE_WINDOW);
        Map<Long, Long> before = cpuNanosOfOtherThreads();
        long start = System.nanoTime();
        Thread.sleep(IDLE_WINDOW);
        // Thread by thread, since one that ends takes its total with it.
        long cpu = cpuNanosOfOtherThreads().entrySet().stream()
                .mapToLong(thread -> Math.max(0, thread.getValue() - before.getOrDefault(thread.getKey(), 0L)))
                .sum();
        double micros = 1e6 * (double) cpu / (double) (System.nanoTime() - start);
        batch.join();
        return micros;
    }

    private static Map<Long, Long> cpuNanosOfOtherThreads() {
        var threads = ManagementFactory.getThreadMXBean();
        long self = Thread.currentThread().threadId();
        return Arrays.stream(threads.getAllThreadIds())
                .filter(id -> id != self)
                .boxed()
                .collect(Collectors.toMap(id -> id, threads::getThreadCpuTime));
    }
}
