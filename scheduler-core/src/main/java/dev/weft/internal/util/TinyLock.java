package dev.weft.internal.util;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A spin lock of one field, for the scheduler's own state. Unlike a JDK lock, it never switches tasks. */
public class TinyLock implements SpinLock {
    private static final VarHandle LOCKED = Fields.handle(MethodHandles.lookup(), "locked", boolean.class);

    private volatile boolean locked;

    public final void lock() {
        if (!LOCKED.compareAndSet(this, false, true)) SpinLock.lockContended(this);
    }

    @Override
    public final boolean lockIfFree() {
        return !locked && LOCKED.compareAndSet(this, false, true);
    }

    public final void unlock() {
        LOCKED.setRelease(this, false);
    }
}
