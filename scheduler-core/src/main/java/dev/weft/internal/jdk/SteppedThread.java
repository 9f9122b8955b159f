package dev.weft.internal.jdk;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A virtual thread that runs only when a platform thread calls {@link #step}. Its children run by themselves. */
final class SteppedThread {
    final Thread thread;
    private final AtomicInteger requests = new AtomicInteger();
    private volatile @Nullable Runnable step;

    /** Starts the thread, which does not run yet. */
    SteppedThread(Runnable body) {
        thread = VirtualThreads.create(this::schedule, "weft-stepped", body);
        thread.start();
    }

    private void schedule(Runnable runnable) {
        if (step == null) step = runnable;
        if (runnable == step) requests.incrementAndGet();
        else ChildThreads.handOver(runnable);
    }

    /** Runs the thread on the caller until it unmounts. */
    void step() {
        Objects.requireNonNull(step, "the JDK did not hand the thread to its executor")
                .run();
    }

    /** Like {@link #step}, but sits out the waits for classes that the program's threads happen to be initializing. */
    void run() {
        int before = requests.get();
        for (step(); ClassWaits.isUnmountedForClass(thread); step()) {
            Experiments.await(() -> requests.get() > before, "a wait for a class ends");
            requests.decrementAndGet();
        }
    }

    /** Returns how often the JDK has asked for a step, with the same runnable as at first. */
    int requests() {
        return requests.get();
    }
}
