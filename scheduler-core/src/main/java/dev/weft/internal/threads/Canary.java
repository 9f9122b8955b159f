package dev.weft.internal.threads;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps busy tasks from starving the JVM's other virtual threads. A worker of the JDK's pool takes no thread from outside
 * while its own queue has any, and {@code Thread.yield} stays in that queue. So two tasks that wake each other could keep
 * a worker from every timer and socket for good. Now and then a busy task sends an empty thread in from outside. While
 * that is overdue, busy tasks leave through a timer, which brings them back from outside too.
 */
final class Canary {
    private static final long PERIOD_NANOS = 2_000_000;
    private static final long OUT = 1;

    /** When the last one was sent. The lowest bit is OUT until it has run. */
    private static final AtomicLong SENT = new AtomicLong(System.nanoTime() & ~OUT);

    private Canary() {}

    /** In a virtual thread: lets others run if they are kept waiting, and returns whether it did. */
    @SuppressWarnings("ThreadPriorityCheck") // on a virtual thread this is a switch
    static boolean giveWayIfOverdue() {
        long sent = SENT.get();
        long now = System.nanoTime();
        if (now - sent < PERIOD_NANOS) return false;
        if ((sent & OUT) == 0) {
            if (SENT.compareAndSet(sent, now | OUT)) send(now & ~OUT);
            return false;
        }
        if (Thread.currentThread().isInterrupted()) Thread.yield(); // a park would return at once
        else LockSupport.parkNanos(1);
        return true;
    }

    private static void send(long time) {
        try {
            Thread.ofVirtual()
                    .name("weft-canary")
                    .inheritInheritableThreadLocals(false)
                    .start(() -> SENT.set(time));
        } catch (VirtualMachineError e) {
            SENT.set(time);
            throw e;
        }
    }
}
