package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Collection;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a ReentrantLock or a ReentrantReadWriteLock, given the blocker of a thread that is parked on it. Other
 * synchronizers are left alone, since a thread that is not their owner may be allowed to release them.
 */
public final class JdkLocks {
    /** Whether the flag was given and this JDK has the expected internals. */
    public static final boolean USABLE = isUsable();

    private JdkLocks() {}

    private static boolean isUsable() {
        try {
            if (JdkPackages.hasFlag()) MethodHandles.lookup().ensureInitialized(Internals.class);
            return JdkPackages.hasFlag();
        } catch (IllegalAccessException | LinkageError _) {
            return false;
        }
    }

    /** Returns the simple name of the lock that a blocker of this class belongs to, or null. Needs no flag. */
    public static @Nullable String kindOf(String blockerClass) {
        if (blockerClass.startsWith(ReentrantLock.class.getName() + "$")) return "ReentrantLock";
        return blockerClass.startsWith(ReentrantReadWriteLock.class.getName() + "$") ? "ReentrantReadWriteLock" : null;
    }

    /** Returns the thread that holds the blocker's lock exclusively, or null if none does or that cannot be seen. */
    public static @Nullable Thread ownerOf(@Nullable Object blocker) {
        if (!USABLE || !(blocker instanceof AbstractOwnableSynchronizer lock) || !isLock(lock)) return null;
        try {
            return (Thread) Internals.OWNER.invokeExact(lock);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Returns whether threads that wait for one of the two locks have this as their blocker. */
    public static boolean isLock(Object blocker) {
        Class<?> host = blocker.getClass().getNestHost();
        return host == ReentrantLock.class || host == ReentrantReadWriteLock.class;
    }

    /** Like {@link #ownerOf}, or else a thread that holds the lock for reading, if one is known. Needs {@link #USABLE}. */
    public static @Nullable Thread holderOf(Object lock) {
        Thread owner = ownerOf(lock);
        return owner == null && hasReaders(lock) ? (Thread) Internals.FIRST_READER.get(lock) : owner;
    }

    /** Returns whether the blocker's lock is held for reading. Needs {@link #USABLE}. */
    public static boolean hasReaders(Object lock) {
        try {
            return lock.getClass().getNestHost() == ReentrantReadWriteLock.class
                    && (int) Internals.READERS.invokeExact(lock) > 0;
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Returns the threads that are queued for the blocker's lock ahead of one. */
    public static Stream<Thread> queuedAhead(Object lock, Thread thread) {
        Collection<Thread> lastFirst = lock instanceof AbstractQueuedSynchronizer narrow
                ? narrow.getQueuedThreads()
                : ((AbstractQueuedLongSynchronizer) lock).getQueuedThreads();
        return lastFirst.stream().dropWhile(each -> each != thread).skip(1);
    }

    /** Returns the synchronizer behind a condition, and any other blocker as it is. Needs {@link #USABLE}. */
    static Object behind(Object blocker) {
        try {
            return switch (blocker) {
                case AbstractQueuedSynchronizer.ConditionObject _ -> Internals.LOCK_OF_CONDITION.invoke(blocker);
                case AbstractQueuedLongSynchronizer.ConditionObject _ ->
                    Internals.LOCK_OF_LONG_CONDITION.invoke(blocker);
                default -> blocker;
            };
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static final class Internals {
        static final MethodHandle OWNER;
        static final MethodHandle READERS;
        static final VarHandle FIRST_READER;
        static final MethodHandle LOCK_OF_CONDITION;
        static final MethodHandle LOCK_OF_LONG_CONDITION;

        static {
            try {
                Class<?> ownable = AbstractOwnableSynchronizer.class;
                OWNER = JdkPackages.lookupIn(ownable.getName())
                        .findVirtual(ownable, "getExclusiveOwnerThread", methodType(Thread.class));
                var shared = JdkPackages.lookupIn(ReentrantReadWriteLock.class.getName() + "$Sync");
                READERS = shared.findVirtual(shared.lookupClass(), "getReadLockCount", methodType(int.class))
                        .asType(methodType(int.class, Object.class));
                FIRST_READER = shared.findVarHandle(shared.lookupClass(), "firstReader", Thread.class);
                LOCK_OF_CONDITION = outerOf(AbstractQueuedSynchronizer.ConditionObject.class);
                LOCK_OF_LONG_CONDITION = outerOf(AbstractQueuedLongSynchronizer.ConditionObject.class);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("java.util.concurrent.locks has changed", e);
            }
        }

        private static MethodHandle outerOf(Class<?> inner) throws ReflectiveOperationException {
            return JdkPackages.lookupIn(inner.getName()).findGetter(inner, "this$0", inner.getEnclosingClass());
        }
    }
}
