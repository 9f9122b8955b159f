package dev.weft.stress.soak;

import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.scope.Group;
import dev.weft.stress.soak.Tally.Event;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;

/** Errands that are cut short by a deadline, a cancel or a shutdown. Every byte is written, or its failure is heard. */
final class Cleanups implements Exercise {
    /** A busy machine would otherwise end most rounds before the first. */
    private static final int FEWEST_ERRANDS = 16;

    /** Each keeps a connection open until the audit. */
    private static final int MOST_ERRANDS = 100;

    private final List<Host> hosts;
    private final Duration patience;
    private final Tally tally;
    private final int workers;
    private final Path file;
    private final Queue<Errand> errands = new ConcurrentLinkedQueue<>();

    /** Only the audit writes to the tally. */
    Cleanups(List<Host> hosts, Duration patience, Tally tally, SplittableRandom random) {
        this.hosts = hosts;
        this.patience = patience;
        this.tally = tally;
        workers = random.nextInt(1, 5);
        try {
            file = Files.createTempFile("weft-soak-", ".debts");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public List<Role> roles() {
        return Collections.nCopies(workers, this::step);
    }

    private boolean step(Worker worker) {
        Weft.yieldNow();
        // Errands run only in tasks: nothing can protect a thread's channel from the interrupts that strike it.
        switch (worker.isTask() ? worker.random.nextInt(3) : 0) {
            case 0 -> spawnAndCancel(worker);
            case 1 -> runUnderDeadline(worker);
            default -> runInGroup(worker);
        }
        worker.count();
        return errands.size() < (worker.hasTime() ? MOST_ERRANDS : FEWEST_ERRANDS);
    }

    private Errand newErrand(Worker worker) {
        var errand = new Errand(file, worker.random.split());
        errands.add(errand);
        return errand;
    }

    /** Returns up to two milliseconds, which is about as long as an errand takes to reach its cleanup. */
    private static Duration lifetime(Worker worker) {
        return Duration.ofNanos(1 + worker.random.nextLong(2_000_000));
    }

    /** Here it is the scheduler's {@code onFailure} that hears. */
    private void spawnAndCancel(Worker worker) {
        Errand errand = newErrand(worker);
        Scheduler scheduler = hosts.get(worker.random.nextInt(hosts.size())).scheduler();
        if (scheduler == null) return;
        Task task;
        try {
            task = scheduler.go(errand::run);
        } catch (RejectedExecutionException _) {
            return;
        }
        try {
            Weft.sleep(lifetime(worker));
        } finally {
            task.cancel();
        }
        task.join();
    }

    private void runUnderDeadline(Worker worker) {
        Errand errand = newErrand(worker);
        try (var context = Context.background().withTimeout(lifetime(worker))) {
            listenTo(() -> context.run(errand::run), errand);
        }
    }

    private void runInGroup(Worker worker) {
        Errand own = newErrand(worker);
        listenTo(
                () -> Group.<Exception>run(group -> {
                    group.go(newErrand(worker)::run);
                    Duration lifetime = lifetime(worker);
                    group.go(() -> {
                        try {
                            Weft.sleep(lifetime);
                        } finally {
                            group.cancel();
                        }
                    });
                    own.run();
                }),
                own);
    }

    private static void listenTo(Body<Exception> body, Errand own) {
        try {
            body.run();
        } catch (Exception e) {
            if (Debt.hear(e) || e instanceof ContextException) return;
            if (e instanceof CancellationException cancellation) throw cancellation;
            // The JDK's word for the cancellation passes only if the worker itself is cancelled, and then this throws.
            if (own.endedWith(e)) Weft.yieldNow();
            throw new AssertionError("a failure that no cleanup had: " + e, e);
        }
    }

    @Override
    public void audit() {
        var debts = new ArrayList<Debt>();
        var arrivals = new HashMap<Long, Integer>();
        try {
            for (Errand errand : errands) {
                debts.addAll(errand.debts(patience));
                count(errand.drain(), arrivals);
            }
            count(Files.readAllBytes(file), arrivals);
            Files.delete(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        for (Debt debt : debts) {
            tally.add(debt.audit(arrivals.getOrDefault(debt.id, 0)) ? Event.HEARD_FAILURES : Event.CLEANUPS, 1);
        }
    }

    private static void count(byte[] written, Map<Long, Integer> arrivals) {
        Exercise.checkEqual(0, written.length % Long.BYTES, "bytes of a torn write");
        for (var ids = ByteBuffer.wrap(written); ids.hasRemaining(); ) arrivals.merge(ids.getLong(), 1, Integer::sum);
    }
}
