package dev.weft.internal.engine;

import dev.weft.internal.jdk.SocketPollers;
import dev.weft.internal.jdk.UnmountedStacks;
import dev.weft.internal.jdk.VirtualThreads;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs each task as a JDK virtual thread on the carrier, so that JDK waits park only the task. */
public final class VirtualEngine extends CarrierEngine {
    // A job's fiber is the runnable that the JDK hands to its executor. It is the same each time for one thread, it
    // first comes while the thread starts, and running it in vain does nothing.
    private final KeptTurns keptTurns = new KeptTurns();
    private @Nullable Thread carrier; // set before the first job starts
    private boolean unparking; // written by the carrier, which alone acts on it

    /** Fails if the JVM lacks the flag, the expected internals or their expected behaviour. */
    public VirtualEngine() {
        VirtualThreads.require();
    }

    @Override
    public void prepare() {
        if (carrier != null) return; // a simulation uses one engine for all of its runs
        carrier = Thread.currentThread();
        SocketPollers.start();
    }

    @Override
    public boolean sharesThread() {
        return false;
    }

    @Override
    public void start(CarrierJob job) {
        Thread thread = VirtualThreads.create(job, job.threadName(), job);
        job.thread(thread);
        thread.start();
    }

    /**
     * Takes what the JDK hands to a job as its executor. It never throws and never drops a runnable: the JDK calls it
     * from its pollers, its timer and its monitor unblocker, and either fault would hang threads that are not ours.
     */
    void schedule(CarrierJob job, Runnable runnable) {
        Object own = job.fiber();
        if (runnable == own) {
            boolean resuming = unparking && Thread.currentThread() == carrier;
            if (!resuming && !keptTurns.wakes(job) && !job.requestResume()) release(job);
        } else if (own == null) {
            job.fiber(runnable);
        } else {
            VirtualThreads.defaultScheduler().execute(runnable);
        }
    }

    @Override
    public void resume(CarrierJob job, boolean suspended) {
        Thread thread = threadOf(job);
        // Unparking here and not in the waker: a stack overflow inside unpark would lose the task.
        if (suspended) unpark(thread);
        stepOf(job).run();
        if (KeptTurns.mayKeep(thread)) keptTurns.finish(job, thread, stepOf(job));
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
    public boolean wakeFromOutside(CarrierJob job) {
        LockSupport.unpark(threadOf(job));
        return true;
    }

    @Override
    public void release(CarrierJob job) {
        VirtualThreads.defaultScheduler().execute(stepOf(job));
    }

    @Override
    public Function<CarrierJob, StackTraceElement[]> stackReader() {
        var stacks = new UnmountedStacks();
        return job -> job.thread() instanceof Thread own ? stacks.of(own) : new StackTraceElement[0];
    }

    private static Thread threadOf(CarrierJob job) {
        return Objects.requireNonNull(job.thread());
    }

    private static Runnable stepOf(CarrierJob job) {
        return (Runnable) Objects.requireNonNull(job.fiber());
    }
}
