package dev.weft.stress.soak;

import dev.weft.Scheduler;
import dev.weft.stress.soak.Exercise.Role;
import dev.weft.stress.soak.Host.Mode;
import dev.weft.stress.soak.Tally.Event;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A few exercises, dealt at random to two schedulers and some threads, and struck at random by the calling thread. */
final class Round {
    // Strikes stop when the round is over, so from then on only the primitives' own wake-ups can end it.

    /** Who makes the primitives, which decides how close the deadlock detector comes to a verdict. */
    private enum Layout {
        /** They are made before the schedulers, and everybody shares them. */
        MADE_OUTSIDE,
        /** A run makes them, and starts the threads and the other scheduler that share them. */
        MADE_IN_A_RUN,
        /** Each of two runs has its own, so every wait is closed. */
        PRIVATE
    }

    private static final int KINDS_OF_EXERCISE = 8;
    private static final long LONGEST_LULL_NANOS = 400_000;

    private final SplittableRandom random;
    private final Duration patience;
    private final Layout layout;
    private final boolean calm;
    private final Host first;
    private final Host second;
    private final List<Exercise> exercises = new CopyOnWriteArrayList<>();
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final List<Thread> threads = new CopyOnWriteArrayList<>();
    private final AtomicInteger running = new AtomicInteger();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final Tally tally = new Tally();
    private volatile boolean over;

    Round(long seed, Duration patience) {
        this.patience = patience;
        random = new SplittableRandom(seed);
        layout = pick(List.of(Layout.MADE_OUTSIDE, Layout.MADE_OUTSIDE, Layout.MADE_IN_A_RUN, Layout.PRIVATE));
        calm = random.nextInt(4) == 0;
        first = new Host(Mode.RUN, patience, this::hear, random);
        Mode mode = layout == Layout.PRIVATE ? Mode.RUN : pick(List.of(Mode.values()));
        second = new Host(mode, patience, this::hear, random);
    }

    /** Plays the round, and returns its counts. Throws AssertionError if anything was wrong. */
    Tally play(Fixtures fixtures) {
        long end = System.nanoTime() + Duration.ofMillis(random.nextInt(10, 80)).toNanos();
        begin(fixtures, random.split());
        while (isRunning() && System.nanoTime() - end < 0) {
            LockSupport.parkNanos(random.nextLong(LONGEST_LULL_NANOS));
            if (!calm) strike();
        }
        over = true;
        long giveUp = System.nanoTime() + patience.toNanos();
        while (isRunning()) {
            if (System.nanoTime() - giveUp > 0) throw new AssertionError(describeHang());
            LockSupport.parkNanos(LONGEST_LULL_NANOS);
        }
        Throwable failed = failure.get();
        if (failed != null) throw new AssertionError(failed.toString(), failed);
        exercises.forEach(Exercise::audit);
        workers.forEach(worker -> tally.addAll(worker.tally));
        tally.add(Event.ROUNDS, 1);
        return tally;
    }

    private void begin(Fixtures fixtures, SplittableRandom dealer) {
        switch (layout) {
            case MADE_OUTSIDE -> {
                List<Worker> own = share(fixtures, dealer);
                serve(first, () -> own);
            }
            case MADE_IN_A_RUN -> serve(first, () -> share(fixtures, dealer));
            case PRIVATE -> {
                for (Host host : List.of(first, second)) {
                    SplittableRandom own = dealer.split();
                    serve(host, () -> cast(Fixtures.create(), List.of(host), own));
                }
            }
        }
    }

    /** Starts the workers of the threads and of the second scheduler, and returns those left for the first. */
    private List<Worker> share(Fixtures fixtures, SplittableRandom dealer) {
        var ofFirst = new ArrayList<Worker>();
        var ofSecond = new ArrayList<Worker>();
        for (Worker worker : cast(fixtures, List.of(first, second), dealer)) {
            switch (dealer.nextInt(6)) {
                case 0 -> start(Thread.ofPlatform().daemon().name("platform worker"), worker::runAsThread);
                case 1 -> start(Thread.ofVirtual().name("virtual worker"), worker::runAsThread);
                case 2, 3 -> ofFirst.add(worker);
                default -> ofSecond.add(worker);
            }
        }
        serve(second, () -> ofSecond);
        return ofFirst;
    }

    private List<Worker> cast(Fixtures fixtures, List<Host> hosts, SplittableRandom dealer) {
        var cast = new ArrayList<Worker>();
        for (int kind : dealer.ints(dealer.nextInt(1, 4), 0, KINDS_OF_EXERCISE)
                .distinct()
                .toArray()) {
            Exercise exercise = switch (kind) {
                case 0 -> new Locks(dealer);
                case 1 -> new Permits(dealer);
                case 2 -> new Tokens(dealer);
                case 3 -> dealer.nextBoolean() ? new Futex(fixtures, dealer) : new Jobs(hosts, dealer);
                case 4 -> new Cleanups(hosts, patience, tally, dealer);
                default -> new Channels(fixtures, dealer);
            };
            exercises.add(exercise);
            for (Role role : exercise.roles()) cast.add(new Worker(this, role, fixtures.root(), dealer.split()));
        }
        workers.addAll(cast);
        return cast;
    }

    private void serve(Host host, Supplier<List<Worker>> cast) {
        start(Thread.ofPlatform().daemon().name("host of " + host), () -> host.serve(cast));
    }

    private void start(Thread.Builder builder, Runnable body) {
        running.incrementAndGet();
        threads.add(builder.start(() -> {
            try {
                body.run();
            } catch (RuntimeException | Error e) {
                fail(e);
            } finally {
                running.decrementAndGet();
            }
        }));
    }

    private void strike() {
        if (workers.isEmpty()) return;
        int blow = random.nextInt(200);
        Worker victim = pick(workers);
        if (blow == 0) {
            if (pick(List.of(first, second)).shutDown()) tally.add(Event.SHUTDOWNS, 1);
        } else if (blow < 3) {
            if (pick(exercises) instanceof Channels channels && channels.closeOne(random)) tally.add(Event.CLOSES, 1);
        } else if (blow < (victim.isTask() ? 8 : 100)) {
            // Rarely for a task, which does not come back from it.
            victim.cancel();
        } else {
            victim.cancelRegion();
        }
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private boolean isRunning() {
        return running.get() > 0 && failure.get() == null;
    }

    private String describeHang() {
        var text = new StringBuilder("a hang: the round did not end within " + patience.toSeconds() + " s\n");
        for (Host host : List.of(first, second)) {
            Scheduler scheduler = host.scheduler();
            if (scheduler != null) text.append(scheduler.dump()).append('\n');
        }
        for (Thread thread : threads) {
            if (!thread.isAlive()) continue;
            text.append(thread.getName()).append('\n');
            Arrays.stream(thread.getStackTrace()).forEach(frame -> text.append("    at " + frame + "\n"));
        }
        return text.toString();
    }

    private void hear(Throwable ofTask) {
        if (!Debt.hear(ofTask)) fail(ofTask);
    }

    void fail(Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    boolean isCalm() {
        return calm;
    }

    boolean isOver() {
        return over;
    }

    @Override
    public String toString() {
        List<String> names =
                exercises.stream().map(each -> each.getClass().getSimpleName()).toList();
        return names + ", " + layout + (calm ? ", calm, " : ", struck, ") + first + " and " + second;
    }
}
