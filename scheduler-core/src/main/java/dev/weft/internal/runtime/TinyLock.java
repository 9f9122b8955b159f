package dev.weft.internal.runtime;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A spin lock of one field, for the scheduler's own state. Unlike a JDK lock, it never switches tasks. */
class TinyLock implements SpinLock {
    private static final VarHandle LOCKED = Fields.handle(MethodHandles.lookup(), "locked", boolean.class);

    private volatile boolean locked;

    final void lock() {
        if (!LOCKED.compareAndSet(this, false, true)) SpinLock.lockContended(this);
    }

    @Override
    public final boolean lockIfFree() {
        return !locked && LOCKED.compareAndSet(this, false, true);
    }

    final void unlock() {
        LOCKED.setRelease(this, false);
    }
}
