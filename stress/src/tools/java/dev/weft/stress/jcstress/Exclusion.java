package dev.weft.stress.jcstress;

import dev.weft.spi.Guard;
import dev.weft.sync.Mutex;
import dev.weft.sync.RWMutex;
import dev.weft.sync.Semaphore;
import dev.weft.sync.WeakLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Expect;
import org.openjdk.jcstress.annotations.JCStressMeta;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** Each lock lets in one actor at a time, and the second sees what the first wrote. */
public final class Exclusion {
    private Exclusion() {}

    @Outcome(
            id = {"1, 2", "2, 1"},
            expect = Expect.ACCEPTABLE,
            desc = "One after the other.")
    @Outcome(expect = Expect.FORBIDDEN, desc = "An increment was lost.")
    public static class Exclusive {}

    /** The lock inside every primitive. */
    @JCStressTest
    @JCStressMeta(Exclusive.class)
    @State
    public static class OfGuard {
        final Guard guard = Guard.of("Counter");
        int count;

        @Actor
        public void first(II_Result result) {
            guard.lock();
            try {
                result.r1 = ++count;
            } finally {
                guard.unlock();
            }
        }

        @Actor
        public void second(II_Result result) {
            guard.lock();
            try {
                result.r2 = ++count;
            } finally {
                guard.unlock();
            }
        }
    }

    /** A Mutex. */
    @JCStressTest
    @JCStressMeta(Exclusive.class)
    @State
    public static class OfMutex {
        final Mutex mutex = new Mutex();
        int count;

        @Actor
        public void first(II_Result result) {
            try (var _ = mutex.hold()) {
                result.r1 = ++count;
            }
        }

        @Actor
        public void second(II_Result result) {
            try (var _ = mutex.hold()) {
                result.r2 = ++count;
            }
        }
    }

    /** A writer and a reader. The reader may write, being the only one. */
    @JCStressTest
    @JCStressMeta(Exclusive.class)
    @State
    public static class OfRWMutex {
        final RWMutex mutex = new RWMutex();
        int count;

        @Actor
        public void first(II_Result result) {
            try (var _ = mutex.holdWrite()) {
                result.r1 = ++count;
            }
        }

        @Actor
        public void second(II_Result result) {
            try (var _ = mutex.holdRead()) {
                result.r2 = ++count;
            }
        }
    }

    /** A WeakLock outside any scheduler. */
    @JCStressTest
    @JCStressMeta(Exclusive.class)
    @State
    public static class OfWeakLock {
        final WeakLock lock = new WeakLock();
        int count;

        @Actor
        public void first(II_Result result) {
            try (var _ = lock.hold()) {
                result.r1 = ++count;
            }
        }

        @Actor
        public void second(II_Result result) {
            try (var _ = lock.hold()) {
                result.r2 = ++count;
            }
        }
    }

    /** A Semaphore of one permit. */
    @JCStressTest
    @JCStressMeta(Exclusive.class)
    @State
    public static class OfSemaphore {
        final Semaphore semaphore = new Semaphore(1);
        int count;

        @Actor
        public void first(II_Result result) {
            semaphore.acquire(1);
            try {
                result.r1 = ++count;
            } finally {
                semaphore.release(1);
            }
        }

        @Actor
        public void second(II_Result result) {
            semaphore.acquire(1);
            try {
                result.r2 = ++count;
            } finally {
                semaphore.release(1);
            }
        }
    }
}
