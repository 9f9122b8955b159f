package dev.weft.chan;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.ValueBody;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;

/** A hosted scheduler whose clock moves only when the test says so. */
public final class GameTime implements AutoCloseable {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

    private final AtomicReference<Instant> now = new AtomicReference<>(START);
    private final Scheduler scheduler;

    /** Starts at time zero. */
    public GameTime(Backend backend) {
        scheduler = Scheduler.builder().backend(backend).clock(now::get).hosted();
    }

    /** Returns the instant that is so many milliseconds after time zero. */
    public static Instant at(long millis) {
        return START.plusMillis(millis);
    }

    /** Starts a task, and runs until all are parked. */
    public <T> CompletableFuture<T> start(ValueBody<T, ?> body) {
        CompletableFuture<T> result = scheduler.submit(body);
        settle();
        return result;
    }

    /** Returns the result of a task that needs no time to pass. */
    public <T> T call(ValueBody<T, ?> body) {
        CompletableFuture<T> result = start(body);
        assertThat(result).as("a task that should need no time").isDone();
        return result.join();
    }

    /** Runs a task that needs no time to pass. */
    public void run(Body<?> body) {
        call(() -> {
            body.run();
            return true;
        });
    }

    /** Sets the clock, and runs until all tasks are parked. */
    public void advanceTo(long millis) {
        now.set(at(millis));
        settle();
    }

    private void settle() {
        assertThat(scheduler.pump(ofSeconds(30))).as("tasks still ready").isFalse();
    }

    @Override
    public void close() {
        scheduler.close();
    }
}
