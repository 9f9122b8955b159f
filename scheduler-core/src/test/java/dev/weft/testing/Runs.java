package dev.weft.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.Weft;
import dev.weft.internal.launch.Backends;
import dev.weft.internal.task.TaskState;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Runs a test's body on a chosen backend, and orders its tasks by handshakes. */
public final class Runs {
    private static final Duration HANDSHAKE_LIMIT = Duration.ofSeconds(30);

    private Runs() {}

    /** Returns whether the backend's tasks take turns on one carrier. */
    public static boolean takesTurns(Backend backend) {
        return Backends.takesTurns(backend);
    }

    public static <X extends Exception> void run(Backend backend, Body<X> body) throws X {
        Scheduler.builder().backend(backend).run(body);
    }

    public static <T, X extends Exception> T call(Backend backend, ValueBody<T, X> body) throws X {
        return Scheduler.builder().backend(backend).call(body);
    }

    /** Runs a program that must deadlock, and returns the report. */
    public static String deadlockReport(Backend backend, Body<?> main) {
        Throwable thrown = catchThrowable(() -> run(backend, main));
        assertThat(thrown).isInstanceOf(DeadlockException.class);
        return thrown.getMessage();
    }

    /** Runs a program, or a close, whose shutdown must find stuck waits and report that it aborted them. */
    public static void assertAbortsWaits(Body<?> ending) {
        assertThat(catchThrowable(ending::run))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("had to abort waits");
    }

    /** Returns what closes a scheduler whose tasks are left stuck on purpose. */
    public static Closer closingStuck(Scheduler scheduler) {
        return () -> assertAbortsWaits(scheduler::close);
    }

    /** An AutoCloseable with no checked exception. */
    public interface Closer extends AutoCloseable {
        @Override
        void close();
    }

    /** Returns once each task has been seen parked in a Weft wait. Fails if one ends instead. */
    public static void awaitParked(Task... tasks) {
        for (Task task : tasks) {
            awaitParked(task.name(), () -> TaskState.of(task).isParked(), task::isDone);
        }
    }

    /** Returns once a started thread that is not a task is waiting. Fails if it ends instead. */
    public static void awaitParked(Thread thread) {
        awaitParked(thread.getName(), () -> isWaiting(thread), () -> thread.getState() == Thread.State.TERMINATED);
    }

    private static boolean isWaiting(Thread thread) {
        Thread.State state = thread.getState();
        return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
    }

    private static void awaitParked(String name, BooleanSupplier parked, BooleanSupplier ended) {
        long start = System.nanoTime();
        while (!parked.getAsBoolean()) {
            if (ended.getAsBoolean()) {
                throw new AssertionError("\"" + name + "\" ended, but was expected to park");
            }
            if (System.nanoTime() - start > HANDSHAKE_LIMIT.toNanos()) {
                throw new AssertionError("\"" + name + "\" did not park within " + HANDSHAKE_LIMIT);
            }
            Weft.yieldNow();
        }
    }
}
