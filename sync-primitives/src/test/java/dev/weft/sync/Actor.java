package dev.weft.sync;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.testing.Runs;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** A task when started by a task, and otherwise an ordinary thread, so that one test covers both. */
public sealed class Actor permits Answer {
    private Task task;
    private Thread thread;
    private volatile Throwable thrown;

    Actor() {}

    public static Actor start(Body<?> body) {
        Actor actor = new Actor();
        actor.launch(body);
        return actor;
    }

    /** Starts an ordinary thread, whoever asks. */
    public static Actor outsider(Body<?> body) {
        Actor actor = new Actor();
        actor.launchThread(body);
        return actor;
    }

    /** Starts an actor, and returns once it is parked. */
    public static Actor parked(Body<?> body) {
        Actor actor = start(body);
        actor.assertParked();
        return actor;
    }

    /** Starts {@code count} actors, each with the body made for its index, and joins them. */
    public static void together(int count, IntFunction<Body<?>> bodies) {
        List<Actor> actors =
                IntStream.range(0, count).mapToObj(i -> start(bodies.apply(i))).toList();
        actors.forEach(Actor::join);
    }

    public static void joinAll(Actor... actors) {
        for (Actor actor : actors) actor.join();
    }

    public static void yieldUntil(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) Weft.yieldNow();
    }

    public void assertParked() {
        if (task != null) Runs.awaitParked(task);
        else Runs.awaitParked(thread);
    }

    /** For an outsider: waits until it is parked, without a Weft call. */
    void spinUntilParked() {
        while (thread.getState() != Thread.State.WAITING) Thread.onSpinWait();
    }

    /** Cancels a task, or interrupts a thread. */
    public void cancel() {
        if (task != null) task.cancel();
        else thread.interrupt();
    }

    /** Cancels, and checks that this is what ends the actor. */
    public void cancelAndJoin() {
        cancel();
        assertThat(thrown()).isInstanceOf(CancellationException.class);
    }

    /** Waits for the end, and fails if the actor threw. */
    public void join() {
        if (thrown() != null) throw new AssertionError("an actor failed", thrown);
    }

    /** Waits for the end, and returns what the actor threw, or null. */
    public Throwable thrown() {
        if (task != null) task.join();
        else yieldUntil(() -> !thread.isAlive());
        return thrown;
    }

    final void launch(Body<?> body) {
        if (SchedulerWaiter.current().toString().startsWith("thread ")) launchThread(body);
        else task = Weft.go(() -> play(body));
    }

    private void launchThread(Body<?> body) {
        thread = Thread.ofPlatform().daemon().start(() -> play(body));
    }

    private void play(Body<?> body) {
        try {
            body.run();
        } catch (Throwable t) {
            thrown = t;
        }
    }
}
