package dev.weft.internal.engine;

import dev.weft.internal.jdk.VirtualThreads;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs each task as a JDK virtual thread on the carrier, so that JDK waits park only the task. */
public final class VirtualEngine implements Engine<CarrierFiber> {
    private boolean prepared; // a simulation uses one engine for all of its runs

    /** Fails if the JVM lacks the flag or the expected internals. */
    public VirtualEngine() {
        VirtualThreads.require();
    }

    @Override
    public void prepare() {
        if (!prepared) VirtualThreads.startPollers();
        prepared = true;
    }

    @Override
    public CarrierFiber newFiber(Job job) {
        return new VirtualFiber(job);
    }

    /** One virtual thread, and its executor: that is how a task finds itself without a thread-local. */
    static final class VirtualFiber extends CarrierFiber implements Executor {
        // Invariant: execute never throws and never drops a runnable. The JDK calls it from its pollers, its timer
        // and its monitor unblocker, and either fault would hang threads that have nothing to do with us.
        // The JDK passes the same runnable each time for one thread, and running it in vain does nothing.
        private final Job job;
        private final Thread thread;
        private @Nullable Runnable step; // set in start, before any other thread can see this fiber
        private boolean unparking; // written by the carrier, which alone acts on it
        private final Thread carrier = Thread.currentThread();

        VirtualFiber(Job job) {
            this.job = job;
            this.thread = VirtualThreads.create(this, job.threadName(), job);
        }

        /** Virtual threads constructed inside the task inherit this executor, but are not the task. */
        @Nullable
        Job jobOn(Thread caller) {
            return caller == thread ? job : null;
        }

        @Override
        public void execute(Runnable runnable) {
            if (runnable == step) {
                boolean resuming = unparking && Thread.currentThread() == carrier;
                if (!resuming && !job.requestResume()) release();
            } else if (step == null) {
                step = runnable;
            } else {
                job.sawVirtualThread();
                VirtualThreads.defaultScheduler().execute(runnable);
            }
        }

        @Override
        public Thread thread() {
            return thread;
        }

        @Override
        public void start() {
            thread.start();
        }

        @Override
        public void resume(boolean suspended) {
            if (suspended) {
                // Unparking here and not in the waker: a stack overflow inside unpark would lose the task.
                unparking = true;
                LockSupport.unpark(thread);
                unparking = false;
            }
            Objects.requireNonNull(step).run();
        }

        @Override
        public void suspend() {
            LockSupport.park(job);
        }

        @Override
        @SuppressWarnings("ThreadPriorityCheck") // on a virtual thread this is a switch, not a hint to the OS
        public void stepAside() {
            Thread.yield();
        }

        @Override
        public boolean wakeFromOutside() {
            LockSupport.unpark(thread);
            return true;
        }

        @Override
        public void release() {
            VirtualThreads.defaultScheduler().execute(Objects.requireNonNull(step));
        }

        @Override
        public StackTraceElement[] stack() {
            return thread.getStackTrace();
        }
    }
}
