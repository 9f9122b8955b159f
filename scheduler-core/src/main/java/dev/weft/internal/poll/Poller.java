package dev.weft.internal.poll;

import dev.weft.internal.jdk.Pinning;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** One Selector, and the one thread that polls it, called its owner. */
public final class Poller {
    // Invariant: a task is pinned whenever it holds or waits for a lock of a selector or a channel. If it left its
    // carrier then, the run loop could come to wait behind it, for ever.
    // Invariant: whoever selects holds the lock. Anyone may select to free a closed channel's descriptor, which the JDK
    // does only then. Such a caller waits for the lock in the doorway, which keeps the owner from going back to sleep.
    private static final int INPUT = SelectionKey.OP_READ | SelectionKey.OP_ACCEPT;

    private final Selector selector = Selector.open();
    private final ReentrantLock selecting = new ReentrantLock();
    private final ReentrantLock doorway = new ReentrantLock();
    private final boolean shared;
    private final Consumer<SelectionKey> report;

    private Poller(boolean shared) throws IOException {
        this.shared = shared;
        report = shared ? Poller::reportOnce : Poller::reportAndKeepInterest;
    }

    /** Returns a poller whose owner also runs all who wait on it. */
    public static Poller ofLoop() throws IOException {
        return new Poller(false);
    }

    static Poller ofThread() throws IOException {
        return new Poller(true);
    }

    /** Returns whether it is the {@link SharedPoller}'s. */
    public boolean isShared() {
        return shared;
    }

    /** A reader will most likely wait again, and changing the interest would cost two system calls a message. */
    private static void reportAndKeepInterest(SelectionKey key) {
        int ready = readyOps(key);
        int input = ready & INPUT;
        int spent = ready & ~INPUT;
        if (spent != 0) tell(key, spent);
        if (input != 0 && !tell(key, input)) spent |= input;
        if (spent != 0) forget(key, spent);
    }

    /** The interest goes first. So a waiter on another thread that still found it on is told afterwards. */
    private static void reportOnce(SelectionKey key) {
        int ready = readyOps(key);
        forget(key, ready);
        if ((ready & ~INPUT) != 0) tell(key, ready & ~INPUT);
        if ((ready & INPUT) != 0) tell(key, ready & INPUT);
    }

    private static boolean tell(SelectionKey key, int operations) {
        return ((IntPredicate) key.attachment()).test(operations);
    }

    private static int readyOps(SelectionKey key) {
        try {
            return key.readyOps();
        } catch (CancelledKeyException _) {
            return 0; // whoever closed the channel tells its waiters
        }
    }

    /** Takes operations out of a key's interest, unless its channel or its poller has closed. */
    public static void forget(SelectionKey key, int operations) {
        try {
            key.interestOpsAnd(~operations);
        } catch (CancelledKeyException _) {
            // It has no interest any more.
        }
    }

    /** Adds a channel, with no interest yet. The listener hears what is ready, and says whether anyone waited for it. */
    public Registration register(SelectableChannel channel, IntPredicate listener) throws ClosedChannelException {
        return new Registration(this, channel.register(selector, 0, listener));
    }

    /** In the owner, or in the task that it is running: reports what is ready. */
    public void pollNow() {
        poll(0);
    }

    /** In the owner: like {@link #pollNow}, but first sleeps until something is ready, a wake-up, or the time limit. */
    public void poll(long millis) {
        if (millis == 0) selecting.lock();
        else lockThroughDoorway(false);
        try {
            if (millis == 0) selector.selectNow(report);
            else selector.select(report, millis);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            selecting.unlock();
        }
    }

    /** From any thread: ends the owner's sleep, or else its next. Never switches. */
    public void wakeUp() {
        Pinning.pin();
        try {
            selector.wakeup();
        } finally {
            Pinning.unpin();
        }
    }

    /** From any other thread, pinned: frees the descriptors of closed channels, whatever the owner is doing. */
    public void flush() throws IOException {
        lockThroughDoorway(true);
        try {
            peek();
        } finally {
            selecting.unlock();
        }
    }

    private void lockThroughDoorway(boolean wakeOwner) {
        doorway.lock();
        try {
            if (wakeOwner) selector.wakeup();
            selecting.lock();
        } finally {
            doorway.unlock();
        }
    }

    /** From a platform thread: returns whether a channel is ready and the owner is not polling. It tells no listener. */
    public boolean hasUnreported() {
        if (!selecting.tryLock()) return false;
        try {
            return peek() > 0;
        } catch (IOException _) {
            return false; // the owner's next poll fails too, and reports it
        } finally {
            selecting.unlock();
        }
    }

    /** Selects in the owner's place. What is ready stays so, and the owner will report it. */
    private int peek() throws IOException {
        int ready = selector.isOpen() ? selector.selectNow(_ -> {}) : 0;
        // That may have used up a wake-up that was meant for the owner.
        selector.wakeup();
        return ready;
    }

    boolean isEmpty() {
        return selector.keys().isEmpty();
    }

    /** In the owner. The channels stay open, and their next waiter registers them with its own poller. */
    public void close() {
        selecting.lock();
        try {
            selector.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            selecting.unlock();
        }
    }
}
