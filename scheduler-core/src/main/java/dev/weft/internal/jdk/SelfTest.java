package dev.weft.internal.jdk;

import static dev.weft.internal.jdk.Experiments.await;
import static dev.weft.internal.jdk.Experiments.expect;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Checks once that the JDK behaves as a backend expects. On a release that the project has tested, it only learns what
 * depends on the running JVM.
 */
final class SelfTest {
    static final SelfTest OF_VIRTUAL_THREADS = new SelfTest();
    static final SelfTest OF_CONTINUATIONS = new SelfTest();

    /** Whether Weft's tests have passed on this release. docs/backends.md lists the same ones. */
    static final boolean IS_TESTED_JDK =
            Set.of(25, 26, 27).contains(Runtime.version().feature());

    private volatile boolean done;
    private @Nullable Throwable fault; // published by done

    private SelfTest() {}

    /** Returns what names the first behaviour that this JDK lacks, or null if it has them all. */
    @Nullable
    Throwable fault() {
        if (!done) runOnce();
        return fault;
    }

    private synchronized void runOnce() {
        if (done) return;
        try {
            if (this == OF_VIRTUAL_THREADS) ClassWaits.learn();
            if (!IS_TESTED_JDK) Experiments.run(this::check);
        } catch (RuntimeException | LinkageError e) {
            fault = e;
        } catch (OutOfMemoryError e) {
            // That says nothing of the JDK, so the next scheduler tries again.
            throw new IllegalStateException(
                    "Could not start the thread that checks this JDK. Raise the system's limit. The cause: " + e, e);
        }
        done = true;
    }

    private boolean check() {
        if (this == OF_CONTINUATIONS) {
            checkContinuations();
        } else {
            checkSwitches();
            checkWaitsInTheJdk();
            checkChildren();
        }
        return true;
    }

    @SuppressWarnings("ThreadPriorityCheck") // on a virtual thread, yield is a switch
    private static void checkSwitches() {
        List<String> passed = new ArrayList<>();
        var subject = new SteppedThread(() -> {
            passed.add("start");
            Thread.yield();
            passed.add("yield");
            LockSupport.park();
            passed.add("shortcut");
            LockSupport.park();
            passed.add("unpark");
        });
        expect(subject.requests() == 1 && passed.isEmpty(), "start hands a thread to its executor, and runs nothing");
        subject.run();
        expect(subject.requests() == 2 && passed.size() == 1, "yield unmounts, and asks again with the same runnable");
        subject.run();
        expect(VirtualThreads.isParked(subject.thread) && passed.size() == 2, "park unmounts into the state PARKED");
        subject.run();
        expect(subject.requests() == 2 && passed.size() == 2, "running a parked thread does nothing");
        VirtualThreads.makeRunnableIfParked(subject.thread);
        subject.run();
        expect(subject.requests() == 2 && passed.size() == 3, "the state UNPARKED ends one park");
        LockSupport.unpark(subject.thread);
        expect(subject.requests() == 3 && passed.size() == 3, "unpark hands a thread to its executor");
        subject.run();
        expect(!subject.thread.isAlive() && passed.size() == 4, "a thread ends in its last step");
    }

    private static void checkWaitsInTheJdk() {
        var lock = new ReentrantLock();
        var subject = new SteppedThread(() -> {
            lock.lock();
            try {
                LockSupport.parkNanos(1_000_000);
            } finally {
                lock.unlock();
            }
        });
        lock.lock();
        try {
            subject.run();
            expect(
                    JdkLocks.ownerOf(LockSupport.getBlocker(subject.thread)) == Thread.currentThread(),
                    "a wait for a ReentrantLock unmounts, and its blocker names the owner");
            expect(
                    !ClassWaits.isUnmountedForClass(subject.thread),
                    "a wait for a lock is not marked as one for a class");
        } finally {
            lock.unlock();
        }
        expect(subject.requests() == 2, "unlock hands the next thread to its executor");
        subject.run();
        await(() -> subject.requests() == 3, "the JDK's timer hands a thread to its executor");
        subject.run();
    }

    private static void checkChildren() {
        var child = new AtomicReference<Thread>();
        var parent = new SteppedThread(() -> child.set(Thread.startVirtualThread(() -> {})));
        parent.run();
        expect(!parent.thread.isAlive() && child.get() != null, "starting a thread does not unmount its parent");
        expect(parent.requests() == 1, "each thread has a runnable of its own");
        expect(
                VirtualThreads.executorOf(child.get()) == VirtualThreads.defaultScheduler(),
                "a thread's runnable leads to the thread, whose executor can be replaced");
    }

    private static void checkContinuations() {
        List<Thread> ranOn = new ArrayList<>();
        Object subject = Continuations.create(() -> {
            ranOn.add(Thread.currentThread());
            Continuations.suspend();
            ranOn.add(Thread.currentThread());
        });
        Thread carrier = Thread.currentThread();
        Continuations.run(subject);
        expect(ranOn.equals(List.of(carrier)), "a continuation runs on its caller until it yields");
        expect(
                Arrays.stream(Continuations.stackOf(subject))
                        .anyMatch(frame -> frame.getClassName().equals(SelfTest.class.getName())),
                "a continuation that has yielded shows its frames");
        Continuations.run(subject);
        expect(ranOn.equals(List.of(carrier, carrier)), "a continuation goes on from where it yielded");
    }
}
