package dev.weft.internal.threads;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps busy tasks from starving the JVM's other virtual threads. A worker of the JDK's pool takes no thread from outside
 * while its own queue has any, and {@code Thread.yield} stays in that queue. So two tasks that wake each other could keep
 * a worker from every timer and socket for good. Now and then a busy task sends an empty thread in from outside. While
 * that is overdue, busy tasks leave through a timer, which brings them back from outside too.
 *
 * <p>A worker also stays with one outside queue until that is empty. So the canary passes through two, its sender's and
 * the timer's, and once it is long overdue, busy tasks stay away until it has come through.
 */
final class Canary {
    // A task joins HELD and then reads SENT; the canary writes SENT and then empties HELD. So one sees the other.
    private static final long PERIOD_NANOS = 2_000_000;
    private static final long LONG_OVERDUE_NANOS = 8_000_000;
    private static final long OUT = 1;

    /** When the last one was sent. The lowest bit is OUT until it has run. */
    private static final AtomicLong SENT = new AtomicLong(System.nanoTime() & ~OUT);

    private static final Queue<Thread> HELD = new ConcurrentLinkedQueue<>();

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
        else if (now - sent < LONG_OVERDUE_NANOS || isPinned()) LockSupport.parkNanos(1);
        else hold(sent, now - sent);
        return true;
    }

    /** Such a task keeps its worker while it waits, and the canary may need that one. */
    private static boolean isPinned() {
        return StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES)
                .walk(frames -> frames.anyMatch(Canary::pins));
    }

    private static boolean pins(StackWalker.StackFrame frame) {
        return frame.isNativeMethod()
                || frame.getMethodName().equals("<clinit>")
                || frame.getClassName().startsWith("jdk.internal.foreign.");
    }

    private static void hold(long sent, long nanos) {
        send(sent & ~OUT); // a spare, since the JDK can strand one when the heap is full
        HELD.add(Thread.currentThread());
        if (SENT.get() == sent) LockSupport.parkNanos(nanos);
        else HELD.remove(Thread.currentThread());
    }

    private static void fly(long time) {
        LockSupport.parkNanos(1);
        arrive(time);
    }

    private static void arrive(long time) {
        if (!SENT.compareAndSet(time | OUT, time)) return;
        for (Thread held = HELD.poll(); held != null; held = HELD.poll()) LockSupport.unpark(held);
    }

    private static void send(long time) {
        try {
            Thread.ofVirtual()
                    .name("weft-canary")
                    .inheritInheritableThreadLocals(false)
                    .start(() -> fly(time));
        } catch (VirtualMachineError e) {
            arrive(time);
            throw e;
        }
    }
}
