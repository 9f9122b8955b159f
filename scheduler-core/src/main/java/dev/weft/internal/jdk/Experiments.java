package dev.weft.internal.jdk;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Runs the experiments that find out how a JDK behaves. One that goes wrong may never end, so each has a thread. */
final class Experiments {
    private static final long LOOK_EVERY_NANOS = 100_000;

    /** The limit counts looks and not time, so that a JVM which is paused for a while does not fail the experiment. */
    private static final int MOST_LOOKS = 50_000;

    private Experiments() {}

    /**
     * Returns the result of an experiment. An interrupt does not end the wait, and is kept.
     *
     * @throws IllegalStateException if the JDK does not behave as the experiment expects
     */
    static <T> T run(Callable<T> experiment) {
        var result = new CompletableFuture<T>();
        start(() -> {
            try {
                result.complete(experiment.call());
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        await(result::isDone, "an experiment with it comes to an end");
        try {
            return result.join();
        } catch (CompletionException e) {
            throw JdkAccess.unchecked(e.getCause() != null ? e.getCause() : e);
        }
    }

    /** Starts a platform thread that keeps nothing of its caller's. */
    static void start(Runnable body) {
        Thread.ofPlatform()
                .name("weft-jdk-check")
                .daemon()
                .inheritInheritableThreadLocals(false)
                .start(body);
    }

    /** Waits some seconds at most for a condition, and then {@linkplain #expect expects} it. */
    static void await(BooleanSupplier condition, String behaviour) {
        boolean interrupted = false;
        for (int looks = 0; looks < MOST_LOOKS && !condition.getAsBoolean(); looks++) {
            interrupted |= Thread.interrupted();
            LockSupport.parkNanos(LOOK_EVERY_NANOS);
        }
        if (interrupted) Thread.currentThread().interrupt();
        expect(condition.getAsBoolean(), behaviour);
    }

    /** Fails the experiment unless the JDK has shown the behaviour. */
    static void expect(boolean shown, String behaviour) {
        if (!shown) throw new IllegalStateException("Weft relies on this, and did not see it: " + behaviour);
    }
}
