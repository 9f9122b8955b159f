package dev.weft.internal.sim;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.internal.loop.RunLoop;
import dev.weft.internal.report.UserFrames;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.util.Text;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One carrier thread that runs simulations one after another, each on a new scheduler with a new virtual clock. */
public interface Simulator {
    /** What a simulation allows. The time limit counts only the virtual time that passes with every task parked. */
    record Rules(
            boolean preemptive,
            boolean eagerTimers,
            Jdk jdk,
            boolean allowLeftovers,
            long stepLimit,
            long timeLimitNanos) {}

    /** How much of what a task does in the JDK is part of the simulation. */
    enum Jdk {
        /** Nothing: a task that waits in the JDK is the next to run. Replay tokens of version 1 count on that. */
        HIDDEN,
        /** A wait in the JDK is a switch point, and one for another task's lock is an ordinary wait. */
        WAITS,
        /** The JDK's threads become tasks too, and its other waits and its time are simulated. */
        THREADS
    }

    /** How much a run spends on explaining a failure. */
    enum Detail {
        /** Nothing: only the kind of failure matters. */
        KIND,
        /** It reports the tasks as they stand when it fails, which costs a passing run nothing. */
        REPORT,
        /** It also records call sites as it goes. */
        SITES
    }

    /** Why a run failed, if no task threw. */
    enum Trouble {
        /** Every task is parked, and no deadline is pending. */
        STUCK,
        STEP_LIMIT,
        TIME_LIMIT,
        /** Something that the simulation does not control interfered, so the run cannot be repeated. */
        INTERFERENCE
    }

    /** How a run ended. The failure is null if it passed. */
    record Ending(@Nullable Throwable failure, @Nullable Trouble trouble, boolean bodyEnded, long steps) {}

    /** The task that a run is waiting for in real time, and its frames. */
    @SuppressWarnings("ArrayRecordComponent") // read once by one thread, and never compared
    record Holdup(Task task, StackTraceElement[] stack) {}

    /**
     * Starts a carrier, which does the work and then ends.
     *
     * @param backend one with a single carrier
     */
    static Simulator start(Backend backend, Consumer<Simulator> work) {
        return SimulationCarrier.start(backend, work);
    }

    /** Returns the single-carrier backend that {@code -Dweft.backend} names, or for threads one that this JVM allows. */
    static Backend defaultBackend() {
        return SimulationCarrier.defaultBackend();
    }

    /** In a simulated task: waits until every other task is parked, while time stands still. */
    static void settle() {
        SimulationCarrier.settle();
    }

    /** Before a task has begun: returns a number that it shares with the tasks that run the same code. */
    static int codeOf(Task task) {
        return TaskState.of(task).bodyClass().hashCode();
    }

    /** Returns whether the caller is the carrier of a simulated task, or runs on it. */
    static boolean isCallerOnCarrierOf(Task task) {
        return ((RunLoop) TaskState.of(task).core().dispatcher).isCallerOnCarrier();
    }

    /** Returns a user's name as reports show it. */
    static String quote(String name) {
        return Text.quote(name);
    }

    /** Returns a text that can be written in UTF-8, whatever users' text it holds. */
    static String encodable(String text) {
        return Text.encodable(text);
    }

    /** Returns the user's line in a stack as reports show it, or null if there is none. */
    static @Nullable String siteIn(StackTraceElement[] stack) {
        StackTraceElement frame = UserFrames.find(stack);
        return frame == null ? null : UserFrames.format(frame);
    }

    /** On the carrier: runs the body as the task "main" until every task has ended, into the trace if there is one. */
    Ending run(Body<?> body, Rules rules, Chooser chooser, Detail detail, @Nullable Trace trace);

    /** From any thread: returns a phrase for each kind of thing that escaped the runs so far, with its remedy. */
    List<String> escapes();

    /** From any thread: adds a phrase to the {@link #escapes}, unless they have it. */
    void escaped(String phrase);

    /** On the carrier: returns how many threads the runs have left on monitors, where the JVM keeps them for good. */
    int strandedThreads();

    /** From any thread: returns a number that changes with every step, and between runs with every call. */
    long progress();

    /** From any thread, when no progress is being made: returns who holds up the run, or null if none is under way. */
    @Nullable
    Holdup holdup();

    /** From any thread: fails the present run, if there is one, as {@link Trouble#INTERFERENCE}. */
    void fail(Throwable failure);

    /** From any thread: interrupts the carrier, and abandons the tasks of the present run. */
    void abandon();
}
