package dev.weft.internal.recording;

import dev.weft.internal.util.Fields;
import dev.weft.internal.util.SpinLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A writer that threads share under its lock. It is written at every event, so it has cache lines of its own. */
final class TraceStripe extends TraceWriter implements SpinLock {
    private static final VarHandle LOCKED = Fields.handle(MethodHandles.lookup(), "locked", long.class);

    /** A long, so that the JVM lays it out before the padding. */
    volatile long locked;

    long q0, q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, q11, q12, q13, q14;

    TraceStripe(TraceRecorder recorder, int index, boolean sparesClock) {
        super(recorder, index, sparesClock);
    }

    void lock() {
        if (!lockIfFree()) SpinLock.lockContended(this);
    }

    @Override
    public boolean lockIfFree() {
        return locked == 0 && LOCKED.compareAndSet(this, 0L, 1L);
    }

    void unlock() {
        LOCKED.setRelease(this, 0L);
    }
}
