package dev.weft.internal.jdk;

import dev.weft.internal.jdk.Monitors.View;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One look at who holds the JDK locks that threads wait for. The threads run on, so an answer can be stale. */
public final class LockOwners {
    // A monitor does not say who holds it, so the owner is sought among threads. Each is read at most once, and none
    // is read unless some thread waits for a monitor.

    /** Whether the flag was given and this JDK has the expected internals. */
    public static final boolean USABLE = JdkLocks.USABLE && Monitors.USABLE;

    private static final View UNREADABLE = new View(List.of(), null, false);

    private final Supplier<Stream<Thread>> suspects;
    private final Supplier<Stream<Thread>> bystanders;
    private final Map<Thread, View> views = new IdentityHashMap<>();
    private final Map<Object, Thread> owners = new IdentityHashMap<>();
    private final List<Thread> notified = new ArrayList<>();
    private @Nullable Iterator<Thread> unreadSuspects;
    private @Nullable Iterator<Thread> unreadBystanders;

    /**
     * Needs {@link #USABLE}.
     *
     * @param suspects the threads that are read, in order, until a monitor's owner is found
     * @param bystanders the threads that are read after those, for a thread that is entering the monitor
     */
    public LockOwners(Supplier<Stream<Thread>> suspects, Supplier<Stream<Thread>> bystanders) {
        this.suspects = suspects;
        this.bystanders = bystanders;
    }

    /** Returns whether a thread waits for a lock, or on a condition whose lock is held. Reads no stack. */
    public static boolean isHeldUp(Thread thread) {
        Thread.State state = thread.getState();
        if (state != Thread.State.WAITING) return state == Thread.State.BLOCKED;
        Object blocker = LockSupport.getBlocker(thread);
        if (blocker == null) return false;
        return JdkLocks.isLock(blocker) || (USABLE && JdkLocks.ownerOf(JdkLocks.behind(blocker)) != null);
    }

    /** Like {@link #isHeldUp}, and also true for a thread that may be in {@code Object.wait}. Needs {@link #USABLE}. */
    public static boolean mayNeedLock(Thread thread) {
        return isHeldUp(thread) || Monitors.mayBeInWait(thread);
    }

    /** Returns the lock without which a thread cannot go on, or null if there is none. */
    public @Nullable LockWait awaitedBy(Thread thread) {
        Thread.State state = thread.getState();
        if (state == Thread.State.WAITING && LockSupport.getBlocker(thread) instanceof Object blocker) {
            return lockAwaitedBy(thread, blocker);
        }
        return state == Thread.State.BLOCKED || Monitors.mayBeInWait(thread) ? monitorAwaitedBy(thread) : null;
    }

    /** A signalled thread stays parked on its condition until the lock is free, and any other needs the lock too. */
    private static @Nullable LockWait lockAwaitedBy(Thread thread, Object blocker) {
        Object lock = JdkLocks.behind(blocker);
        if (!JdkLocks.isLock(lock)) return null;
        Thread owner = JdkLocks.ownerOf(lock);
        boolean retaking = lock != blocker;
        if (owner == thread || (retaking && owner == null)) return null;
        String kind = Objects.requireNonNull(JdkLocks.kindOf(lock.getClass().getName()));
        return LockWait.forLock(kind, System.identityHashCode(lock), owner, retaking);
    }

    private @Nullable LockWait monitorAwaitedBy(Thread thread) {
        View view = read(thread);
        if (view.awaited() == null && !view.inWait()) return null;
        if (view.awaited() == null) readSuspectsUntil(() -> releasedBy(thread, view) != null);
        Object monitor = view.awaited() != null ? view.awaited() : releasedBy(thread, view);
        if (monitor == null) return null;
        // Nobody holds the monitor of most threads in Object.wait, so a wider search would be in vain.
        Thread owner = ownerOf(monitor, !view.inWait());
        if (owner == thread || (view.inWait() && owner == null)) return null;
        return LockWait.forMonitor(
                monitor.getClass().getName(), System.identityHashCode(monitor), owner, view.inWait());
    }

    private @Nullable Thread ownerOf(Object monitor, boolean amongBystandersToo) {
        readSuspectsUntil(() -> owners.containsKey(monitor));
        if (amongBystandersToo && !owners.containsKey(monitor)) {
            if (unreadBystanders == null) unreadBystanders = bystanders.get().iterator();
            while (!owners.containsKey(monitor) && unreadBystanders.hasNext()) read(unreadBystanders.next());
        }
        return owners.get(monitor);
    }

    private void readSuspectsUntil(BooleanSupplier found) {
        if (unreadSuspects == null) unreadSuspects = suspects.get().iterator();
        while (!found.getAsBoolean()) {
            if (!unreadSuspects.hasNext()) {
                notified.forEach(this::settle);
                notified.clear();
                return;
            }
            read(unreadSuspects.next());
        }
    }

    /** Once it is known which monitor a notified thread waits for, it surely holds the rest. */
    private void settle(Thread thread) {
        View view = read(thread);
        if (releasedBy(thread, view) instanceof Object released) noteOwner(thread, view, released);
    }

    private View read(Thread thread) {
        View view = views.get(thread);
        if (view != null) return view;
        view = Objects.requireNonNullElse(Monitors.of(thread), UNREADABLE);
        views.put(thread, view);
        // A notified thread in Object.wait has released one of the monitors that it entered, and does not say which. So
        // it is noted as an owner only later, in settle.
        if (view.inWait() && view.awaited() == null) notified.add(thread);
        else noteOwner(thread, view, view.awaited());
        return view;
    }

    /** Tells which monitor a notified thread waits for: the one that it has entered and another thread holds. */
    private @Nullable Object releasedBy(Thread thread, View view) {
        for (Object monitor : view.entered()) {
            if (owners.getOrDefault(monitor, thread) != thread) return monitor;
        }
        return null;
    }

    private void noteOwner(Thread thread, View view, @Nullable Object released) {
        for (Object monitor : view.entered()) {
            if (monitor != released) owners.put(monitor, thread);
        }
    }
}
