package dev.weft.stress.soak;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One scheduler of a round, on a random backend, which ends with its workers or when it is told to. */
final class Host {
    enum Mode {
        /** The only mode that can give a deadlock verdict. */
        RUN,
        STARTED,
        HOSTED
    }

    private static final long POLL_NANOS = 200_000;

    private final Scheduler.Builder builder;
    private final Mode mode;
    private final String description;
    private volatile @Nullable Scheduler scheduler;
    private volatile @Nullable Task main;
    private volatile boolean stopping;

    Host(Mode mode, Duration patience, Consumer<Throwable> onFailure, SplittableRandom random) {
        List<Backend> backends =
                mode == Mode.HOSTED ? List.of(Backend.VIRTUAL, Backend.CONTINUATION) : List.of(Backend.values());
        Backend backend = backends.get(random.nextInt(backends.size()));
        boolean virtualFactory = backend == Backend.THREADS && random.nextBoolean();
        this.mode = mode;
        description = (mode + " on " + backend + (virtualFactory ? " (virtual ones)" : "")).toLowerCase(Locale.ROOT);
        builder = Scheduler.builder().name(description).backend(backend).shutdownGrace(patience.multipliedBy(2));
        builder.onFailure((_, failure) -> onFailure.accept(failure));
        if (virtualFactory) builder.threadFactory(Thread.ofVirtual().factory());
    }

    /** Runs the scheduler to its end. In a run, it is the main task that calls {@code cast}. */
    void serve(Supplier<List<Worker>> cast) {
        if (mode == Mode.RUN) {
            builder.run(() -> runMain(cast));
            return;
        }
        try (Scheduler open = mode == Mode.HOSTED ? builder.hosted() : builder.start()) {
            scheduler = open;
            List<Worker> workers = cast.get();
            workers.forEach(worker -> open.go(worker::runAsTask));
            while (!stopping && !workers.stream().allMatch(Worker::isDone)) {
                if (mode == Mode.STARTED || !open.pump(Duration.ofMillis(1))) LockSupport.parkNanos(POLL_NANOS);
            }
        }
    }

    private void runMain(Supplier<List<Worker>> cast) {
        Scheduler own = Scheduler.current();
        scheduler = own;
        List<Task> tasks =
                cast.get().stream().map(worker -> own.go(worker::runAsTask)).toList();
        main = Task.current();
        try {
            tasks.forEach(Task::join);
        } catch (CancellationException e) {
            if (!stopping) throw e;
        }
    }

    /** From any thread: shuts the scheduler down under its tasks, and returns whether this call did. */
    boolean shutDown() {
        Task mainTask = main;
        if (stopping || (mode == Mode.RUN && (mainTask == null || mainTask.isDone()))) return false;
        stopping = true;
        if (mainTask != null) mainTask.cancel();
        return true;
    }

    /** Returns null until the scheduler has started. */
    @Nullable
    Scheduler scheduler() {
        return scheduler;
    }

    @Override
    public String toString() {
        return description;
    }
}
