package dev.weft.internal.jdk;

import org.jspecify.annotations.Nullable;

/**
 * A thread's wait for a monitor, a ReentrantLock or a ReentrantReadWriteLock, which no time limit ends.
 *
 * @param lock its name, with the identity hash that the JDK's thread dumps show
 * @param owner the other thread that holds it, or null if none was found
 * @param retaking whether the thread needs it to return from {@code Object.wait} or {@code Condition.await}
 */
public record LockWait(String lock, @Nullable Thread owner, boolean retaking) {
    private static final String MONITOR = "monitor ";

    /** Returns a wait for the monitor of an object of this class. */
    public static LockWait forMonitor(String type, int identityHash, @Nullable Thread owner, boolean retaking) {
        return forLock(MONITOR + type.substring(type.lastIndexOf('.') + 1), identityHash, owner, retaking);
    }

    /** Returns whether this is the name of a monitor. */
    public static boolean isMonitor(String lock) {
        return lock.startsWith(MONITOR);
    }

    /** Returns a wait for a lock of a {@linkplain JdkLocks#kindOf kind}. */
    public static LockWait forLock(String kind, int identityHash, @Nullable Thread owner, boolean retaking) {
        return new LockWait(kind + "@" + Integer.toHexString(identityHash), owner, retaking);
    }
}
