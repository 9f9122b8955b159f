package dev.weft.internal.jdk;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Interrupts a thread so that the interrupt ends one wait, and not also the channel operation that follows it. */
public final class Interrupts {
    // Thread.interrupt wakes a platform thread first, and then closes whichever channel it finds the thread in. A
    // thread that wakes quickly is by then in its cleanup, with its flag clear. A thread enters a channel under its
    // interrupt lock, so holding that lock across both steps keeps it out. That takes the JVM flag.
    private record Handles(VarHandle lock, VarHandle channel) {}

    private static final @Nullable Handles HANDLES = findHandles();

    private Interrupts() {}

    /** Does what {@link Thread#interrupt} does. */
    public static void send(Thread thread) {
        if (HANDLES != null && !thread.isVirtual()) {
            Object interruptLock = HANDLES.lock.get(thread);
            synchronized (interruptLock) {
                // Closing a channel may wait for the thread to leave it, for which that needs the lock.
                if (HANDLES.channel.get(thread) == null) {
                    thread.interrupt();
                    return;
                }
            }
        }
        thread.interrupt();
    }

    private static @Nullable Handles findHandles() {
        try {
            var lookup = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup());
            return new Handles(
                    lookup.unreflectVarHandle(Thread.class.getDeclaredField("interruptLock")),
                    lookup.unreflectVarHandle(Thread.class.getDeclaredField("nioBlocker")));
        } catch (ReflectiveOperationException _) {
            return null;
        }
    }
}
