package dev.weft.internal.monitoring;

import dev.weft.internal.jdk.AllThreads;
import dev.weft.internal.jdk.JdkLocks;
import dev.weft.internal.jdk.LockWait;
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One look at who holds the locks that platform threads wait for, as far as ThreadMXBean says. It needs no flag. */
public final class ManagedLocks {
    private @Nullable Map<Long, Thread> threadsById;

    /** Reads nothing until it is asked. */
    public ManagedLocks() {}

    /** Returns the lock that a thread waits for with no time limit, or null if there is none or it cannot be seen. */
    public @Nullable LockWait awaitedBy(Thread thread) {
        return OptionalModules.JMX && !thread.isVirtual() ? Bean.awaitedBy(thread, this) : null;
    }

    private @Nullable Thread threadWithId(long id) {
        if (threadsById == null) {
            threadsById = AllThreads.platform().collect(Collectors.toMap(Thread::threadId, thread -> thread));
        }
        return threadsById.get(id);
    }

    /** Apart, so that a runtime without the module never loads its classes. */
    private static final class Bean {
        static @Nullable LockWait awaitedBy(Thread thread, ManagedLocks look) {
            ThreadInfo info = ManagementFactory.getThreadMXBean().getThreadInfo(thread.threadId());
            LockInfo lock = info == null ? null : info.getLockInfo();
            if (info == null || lock == null || info.getLockOwnerId() == thread.threadId()) return null;
            Thread owner = look.threadWithId(info.getLockOwnerId());
            if (info.getThreadState() == Thread.State.BLOCKED) {
                return LockWait.forMonitor(lock.getClassName(), lock.getIdentityHashCode(), owner, false);
            }
            String kind = JdkLocks.kindOf(lock.getClassName());
            if (kind == null || info.getThreadState() != Thread.State.WAITING) return null;
            return LockWait.forLock(kind, lock.getIdentityHashCode(), owner, false);
        }
    }
}
