package dev.weft.internal.engine;

import dev.weft.internal.jdk.ChildThreads;
import dev.weft.internal.jdk.ThreadListing;
import dev.weft.internal.jdk.UnmountedStacks;
import dev.weft.internal.jdk.VirtualThreads;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs each task as a JDK virtual thread on the carrier, so that JDK waits park only the task. */
public final class VirtualEngine extends CarrierEngine {
    // A task's fiber is the runnable that the JDK hands to its executor. The JDK first hands it over in Thread.start,
    // and then the same object whenever the thread can run. Running it at any other time does nothing.

    /** The fiber of a task whose thread has ended. Null would make the next runnable that it is handed its own. */
    @SuppressWarnings("UnnecessaryLambda") // its identity is its meaning
    private static final Runnable SPENT = () -> {};

    private final KeptTurns keptTurns = new KeptTurns();
    private @Nullable Thread carrier; // set before the first task starts
    private boolean unparking; // written by the carrier, which alone acts on it

    /** Fails if the JVM lacks the flag, the expected internals or their expected behaviour. */
    public VirtualEngine() {
        VirtualThreads.require();
    }

    @Override
    public void prepare() {
        carrier = Thread.currentThread();
    }

    @Override
    public boolean sharesThread() {
        return false;
    }

    @Override
    public void start(FiberTask task, @Nullable ThreadListing listing) {
        Thread thread = VirtualThreads.create(task, task.threadName(), task);
        task.thread(thread);
        if (listing != null) listing.start(thread);
        else thread.start();
    }

    /**
     * Takes what the JDK hands to a task as its executor. It never throws and never drops a runnable: the JDK calls it
     * from its pollers, its timer and its monitor unblocker, and either fault would hang threads that are not ours.
     */
    void schedule(FiberTask task, Runnable runnable) {
        Object own = task.fiber();
        if (runnable == own) {
            boolean resuming = unparking && Thread.currentThread() == carrier;
            if (!resuming && !keptTurns.wakes(task) && !task.requestResume()) release(task);
        } else if (own == null) {
            task.fiber(runnable);
        } else if (!task.adoptsChild(runnable)) {
            ChildThreads.handOver(runnable);
        }
    }

    @Override
    public void resume(FiberTask task, boolean suspended) {
        Thread thread = threadOf(task);
        // Unparking here and not in the waker: a stack overflow inside unpark would lose the task.
        if (suspended) unpark(thread);
        stepOf(task).run();
        if (KeptTurns.mayKeep(thread)) keptTurns.finish(task, thread, stepOf(task));
    }

    private void unpark(Thread thread) {
        if (VirtualThreads.makeRunnableIfParked(thread)) return;
        unparking = true;
        LockSupport.unpark(thread);
        unparking = false;
    }

    @Override
    public void suspend(Object blocker) {
        try {
            LockSupport.park(blocker);
        } catch (OutOfMemoryError _) {
            // A full heap pins the park, and the JDK can then fail to record that. The caller parks again.
        }
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // on a virtual thread this is a switch, not a hint to the OS
    public void stepAside() {
        Thread.yield();
    }

    @Override
    public boolean wakeFromOutside(FiberTask task) {
        LockSupport.unpark(task.thread()); // null if it has ended since it was readied
        return true;
    }

    /** A task that waited long in the run queue is an old object, and would keep its dead thread from dying young. */
    @Override
    public void forget(FiberTask task) {
        if (threadOf(task).isAlive()) return;
        task.fiber(SPENT);
        task.thread(null);
    }

    @Override
    public void release(FiberTask task) {
        VirtualThreads.defaultScheduler().execute(stepOf(task));
    }

    @Override
    public Function<FiberTask, StackTraceElement[]> stackReader() {
        var stacks = new UnmountedStacks();
        return task -> task.thread() instanceof Thread own ? stacks.of(own) : new StackTraceElement[0];
    }

    private static Thread threadOf(FiberTask task) {
        return Objects.requireNonNull(task.thread());
    }

    private static Runnable stepOf(FiberTask task) {
        return (Runnable) Objects.requireNonNull(task.fiber());
    }
}
