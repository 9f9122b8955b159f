package dev.weft.spi;

import dev.weft.internal.task.GuardState;

/**
 * The short lock around a primitive's state, and the primitive's identity in reports.
 *
 * <p>Hold it for field and array work only, and release it in a {@code finally}. Tasks on a carrier spin for it, so
 * anything under it that can switch (a JDK lock, a concurrent collection, logging, user code) can hang the carrier. It
 * is not reentrant. To hold several, take them in {@linkplain #compareTo order}. No method here switches tasks.
 */
public abstract sealed class Guard implements Comparable<Guard> permits GuardState {
    /** For the scheduler's own subclass. */
    protected Guard() {}

    /** Tells reports and the deadlock detector about a wait on one primitive. */
    @FunctionalInterface
    public interface Describer {
        /**
         * Describes the primitive as it is now. Called on any thread with the guard free: take the guard to copy the
         * state, and release it before calling {@code wait}'s methods.
         */
        void describe(WaitDescription wait);
    }

    /**
     * Returns a guard that belongs to the calling task's scheduler, if there is one.
     *
     * @param kind what reports call the primitive, such as {@code "Chan"}
     */
    public static Guard of(String kind) {
        return GuardState.create(kind, GuardState.NOTHING_TO_ADD);
    }

    /** Like {@link #of(String)}, for a primitive with more to say about its waits. */
    public static Guard of(String kind, Describer describer) {
        return GuardState.create(kind, describer);
    }

    /** Takes the guard. What the previous holder wrote is visible afterwards. */
    public abstract void lock();

    /** Releases the guard, which the caller must hold. */
    public abstract void unlock();

    /** Names the primitive in reports. The name is treated as plain text. */
    public abstract void name(String name);

    /**
     * Declares that something outside the run uses the primitive. While a task waits on it, a sleep of all tasks is
     * neither thrown nor logged as a deadlock, and shutdown does not break that wait.
     */
    public abstract void share();

    /** Returns whether {@link #share} was called. */
    public abstract boolean isShared();

    /** Compares in the one order in which several guards may be taken. Only a guard and itself compare equal. */
    @Override
    public abstract int compareTo(Guard other);

    /** Returns the primitive as messages show it: {@code Chan "jobs"}, or {@code Chan#3} if it has no name. */
    @Override
    public abstract String toString();
}
