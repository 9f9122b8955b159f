package dev.weft.internal.threads;

import dev.weft.internal.task.TaskList;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.task.ThreadParking;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.time.CoarseClock;
import dev.weft.internal.util.Fields;
import dev.weft.internal.util.TinyLock;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;

/** A scheduler's live tasks, and how many of them are active. It is striped, so that no word is written by every core. */
final class Roster {
    // A task stays in the stripe that its id gives it, so each stripe's counts are exact by themselves.
    // A stripe's activity word has two halves, which change together in one atomic add. The low half counts the active
    // tasks: those that are not asleep in an untimed wait. A spawner or a waker adds one, and a task takes itself off
    // when it sleeps or ends. The high half counts the additions, and never goes down.
    // So two equal sums of the words prove that no stripe changed between them, although neither sum is atomic.
    private static final long ACTIVATION = (1L << 32) + 1;
    private static final int STRIPES =
            Math.min(Integer.highestOneBit(4 * Runtime.getRuntime().availableProcessors()), 128);

    /** Tasks with neighbouring ids share a stripe, which then stays in their spawner's cache. */
    private static final int NEIGHBOURS = 16;

    private final Stripe[] stripes = new Stripe[STRIPES];
    private final Runnable onIdleStripe;
    private boolean closed; // written under every stripe's lock, and read under any

    /** The action runs whenever a stripe's last active task sleeps or ends. */
    Roster(Runnable onIdleStripe) {
        this.onIdleStripe = onIdleStripe;
        Arrays.setAll(stripes, _ -> new Stripe());
    }

    Stripe stripeOf(long id) {
        return stripes[(int) (id / NEIGHBOURS) & (STRIPES - 1)];
    }

    /** Returns the sum of the activity words. */
    long activity() {
        long sum = 0;
        for (Stripe stripe : stripes) sum += stripe.activity;
        return sum;
    }

    static boolean isIdle(long activity) {
        return (int) activity == 0;
    }

    static long activations(long activity) {
        return activity >>> 32;
    }

    /** Returns the live tasks, oldest first. */
    List<TaskState> tasks() {
        var tasks = new ArrayList<TaskState>();
        for (Stripe stripe : stripes) tasks.addAll(stripe.read(TaskList::copy));
        tasks.sort(Comparator.comparingLong(TaskState::id));
        return tasks;
    }

    int live() {
        int sum = 0;
        for (Stripe stripe : stripes) sum += stripe.read(TaskList::size);
        return sum;
    }

    long ended() {
        long sum = 0;
        for (Stripe stripe : stripes) sum += stripe.read(TaskList::ended);
        return sum;
    }

    /** Admits no task any more, if none is live or if forced to. Returns whether it is closed. */
    boolean close(boolean force) {
        int locked = 0;
        try {
            while (locked < STRIPES) {
                stripes[locked].lock.lock();
                if (stripes[locked++].live.size() > 0 && !force) return false;
            }
            closed = true;
            return true;
        } finally {
            while (locked > 0) stripes[--locked].lock.unlock();
        }
    }

    final class Stripe extends Padded implements ThreadParking.ActiveCount {
        private static final VarHandle ACTIVITY = Fields.handle(MethodHandles.lookup(), "activity", long.class);

        private volatile long activity;
        private final TinyLock lock = Waiter.newLock();
        private final TaskList live = new TaskList(); // under lock

        /** Adds an active task, unless the roster is closed. */
        boolean admit(TaskState task) {
            lock.lock();
            try {
                if (closed) return false;
                live.add(task);
                activate();
                return true;
            } finally {
                lock.unlock();
            }
        }

        /** Removes an active task, and returns whether it was the stripe's last. */
        boolean retire(TaskState task) {
            boolean last;
            lock.lock();
            try {
                live.remove(task);
                last = live.size() == 0;
            } finally {
                lock.unlock();
            }
            deactivate();
            return last;
        }

        @Override
        public void activate() {
            ACTIVITY.getAndAdd(this, ACTIVATION);
            CoarseClock.catchUp(); // the task may go on to wait for a JDK lock, of which nobody hears
        }

        @Override
        public void deactivate() {
            if (isIdle((long) ACTIVITY.getAndAdd(this, -1L) - 1)) onIdleStripe.run();
            CoarseClock.catchUp();
        }

        private <T> T read(Function<TaskList, T> reader) {
            lock.lock();
            try {
                return reader.apply(live);
            } finally {
                lock.unlock();
            }
        }
    }
}
