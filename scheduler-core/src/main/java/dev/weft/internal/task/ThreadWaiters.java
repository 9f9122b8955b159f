package dev.weft.internal.task;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/** Finds the waiter of a thread that is not Weft's own: a host's, or one from a user's ThreadFactory. */
public final class ThreadWaiters {
    // The thread holds its waiter weakly, or a host's pooled thread would keep Weft's class loader for good.
    // A waiter with state worth keeping is held strongly elsewhere: by a queue, a lock that it owns, an open region or
    // its scheduler. Any other can be replaced by a new one.
    private static final ThreadLocal<@Nullable WeakReference<Waiter>> OF_THREAD = new ThreadLocal<>();

    private ThreadWaiters() {}

    static Waiter ofCaller() {
        WeakReference<Waiter> known = OF_THREAD.get();
        if (known != null && known.get() instanceof Waiter waiter) return waiter;
        var fresh = new OutsideWaiter();
        bind(fresh);
        return fresh;
    }

    /** Makes it the calling thread's waiter. */
    public static void bind(Waiter waiter) {
        OF_THREAD.set(new WeakReference<>(waiter));
    }

    public static void unbind() {
        OF_THREAD.remove();
    }
}
