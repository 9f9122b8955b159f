package dev.weft.internal.watchdog;

import dev.weft.DeadlockException;
import dev.weft.diagnostics.Snapshot;
import dev.weft.internal.jdk.AllThreads;
import dev.weft.internal.jdk.ClassInitializers;
import dev.weft.internal.jdk.ClassInitializers.Initializer;
import dev.weft.internal.jdk.LockOwners;
import dev.weft.internal.jdk.LockWait;
import dev.weft.internal.jdk.VirtualThreads;
import dev.weft.internal.loop.CarrierTask;
import dev.weft.internal.loop.RunLoop;
import dev.weft.internal.monitoring.FlightEvents;
import dev.weft.internal.report.Phrases;
import dev.weft.internal.report.Stall;
import dev.weft.internal.report.UserFrames;
import dev.weft.internal.snapshot.Snapshots;
import dev.weft.internal.task.Carrier;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.util.Log;
import dev.weft.internal.util.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.AbstractQueuedLongSynchronizer;
import java.util.concurrent.locks.AbstractQueuedSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Proves that the task which has the carrier will never give it up. That is so if its wait leads, through classes and
 * JDK locks, to another task that needs the carrier, or back to a thread on the way.
 */
final class CarrierDeadlock {
    // The threads are read one by one while they run, so one reading of the chain proves only its last wait: that is
    // for a task that cannot move. Each further reading of the same chain proves one more wait, so it is read once per
    // link.
    private final RunLoop loop;
    private final Thread holder;
    private final ClassInitializers initializers = new ClassInitializers();
    private final @Nullable LockOwners owners;
    private final List<Link> chain = new ArrayList<>();

    /** A thread, the words for what it waits for, and the thread that has to move first. */
    private record Link(Thread waiter, String what, Thread on) {}

    private CarrierDeadlock(RunLoop loop, Thread holder) {
        this.loop = loop;
        this.holder = holder;
        this.owners = LockOwners.USABLE ? new LockOwners(Stream::empty, this::possibleOwners) : null;
    }

    /** Fails the scheduler and abandons its tasks, if the turn with this number can never end. */
    static void failIfFound(RunLoop loop, long turn) {
        SchedulerCore scheduler = loop.scheduler;
        if (scheduler.lifecycle.isFinished() || !(find(loop, turn) instanceof String report)) return;
        Snapshot snapshot = Snapshots.take(scheduler);
        FlightEvents.deadlock(snapshot, true, report);
        // Whoever catches it may log through the very lock that is stuck. Weft's own log gets past that.
        Log.error(report);
        scheduler.lifecycle.abandonDeadlocked(() -> new DeadlockException(report, snapshot));
    }

    private static @Nullable String find(RunLoop loop, long turn) {
        if (!(loop.carrier.running() instanceof CarrierTask task)) return null;
        Thread holder = task.thread() instanceof Thread own ? own : loop.carrier;
        var first = new CarrierDeadlock(loop, holder);
        if (!first.isStuck(holder)) return null;
        for (int i = 0; i < first.chain.size(); i++) {
            var again = new CarrierDeadlock(loop, holder);
            if (!again.isStuck(holder) || !again.chain.equals(first.chain)) return null;
        }
        String report = first.report(task);
        return loop.switches() == turn && loop.carrier.running() == task ? report : null;
    }

    /** Returns whether a thread can never move, and if so leaves the reason at the end of the chain. */
    private boolean isStuck(Thread thread) {
        if (needsCarrier(thread)) return true;
        if (chain.stream().anyMatch(wait -> wait.waiter() == thread)) return true;
        return isStuckOnClass(thread) || isStuckOnLock(thread);
    }

    private boolean isStuckOnLock(Thread thread) {
        // A task that is not pinned gives up its turn by itself. A bare continuation's JDK wait is an ordinary stall.
        if (thread == holder && !(thread.isVirtual() && VirtualThreads.isMounted(thread))) return false;
        // Only the first in the queue tries to take a lock, even one that is free.
        if (LockSupport.getBlocker(thread) instanceof Object lock
                && thread.getState() == Thread.State.WAITING
                && firstInQueue(lock) instanceof Thread first
                && needsCarrier(first)) {
            String kind = lock.getClass().getNestHost().getSimpleName();
            return isStuckBy(new Link(thread, "a " + kind + " that goes next to", first));
        }
        return owners != null
                && owners.awaitedBy(thread) instanceof LockWait wait
                && wait.owner() instanceof Thread owner
                && isStuckBy(new Link(thread, Text.oneLine(wait.lock()) + ", held by", owner));
    }

    /** Where the JVM does not say which initializer is awaited, each of them has to be stuck. */
    private boolean isStuckOnClass(Thread thread) {
        int before = chain.size();
        boolean stuck = false;
        for (Initializer initializer : initializers.awaitedBy(thread).reversed()) {
            chain.subList(before, chain.size()).clear();
            String what = "the class " + Text.oneLine(String.join(" or ", initializer.classes()));
            stuck = isStuckBy(new Link(thread, what + ", which is being initialized by", initializer.thread()));
            if (!stuck) break;
        }
        return stuck;
    }

    private boolean isStuckBy(Link wait) {
        chain.add(wait);
        if (isStuck(wait.on())) return true;
        chain.removeLast();
        return false;
    }

    private static @Nullable Thread firstInQueue(Object lock) {
        return switch (lock) {
            case AbstractQueuedSynchronizer queue -> queue.getFirstQueuedThread();
            case AbstractQueuedLongSynchronizer queue -> queue.getFirstQueuedThread();
            default -> null;
        };
    }

    private boolean needsCarrier(Thread thread) {
        return thread != holder && taskOf(thread) != null;
    }

    private Stream<Thread> possibleOwners() {
        return Stream.concat(
                AllThreads.platform(), loop.tasks().stream().flatMap(task -> Stream.ofNullable(task.thread())));
    }

    /** Returns the task of this scheduler that runs as the thread, or null. */
    private @Nullable CarrierTask taskOf(Thread thread) {
        if (thread == holder) return (CarrierTask) loop.carrier.running();
        return thread.isVirtual() && Carrier.taskOn(thread) instanceof CarrierTask task && task.loop == loop
                ? task
                : null;
    }

    private String report(CarrierTask task) {
        var text = new StringBuilder("deadlock in " + loop.scheduler + ": " + Phrases.label(task.id(), task.name())
                + " keeps the carrier in a wait that cannot end");
        for (Link wait : chain) {
            text.append("\n  " + label(wait.waiter()) + " waits" + place(wait.waiter()));
            text.append("\n      for " + wait.what() + " " + label(wait.on()));
        }
        Thread last = chain.getLast().on();
        if (needsCarrier(last)) {
            text.append("\n  " + label(last) + " needs the carrier to go on" + place(last));
        }
        return text.append(
                        "\n  Hint: a task cannot leave the carrier in a class initializer or a call from native code,"
                                + " or while it waits for a class.\n      Initialize the class before the tasks start, or take"
                                + " the locking or logging out of its static initializer.")
                .toString();
    }

    private String label(Thread thread) {
        if (taskOf(thread) instanceof CarrierTask task) return Phrases.label(task.id(), task.name());
        return Stall.label(thread);
    }

    private static String place(Thread thread) {
        StackTraceElement[] stack = thread.getStackTrace();
        List<String> classes = ClassInitializers.classesIn(stack);
        return Phrases.at(UserFrames.find(stack))
                + (classes.isEmpty() ? "" : ", in the class initializer of " + Text.oneLine(classes.getFirst()) + ",");
    }
}
