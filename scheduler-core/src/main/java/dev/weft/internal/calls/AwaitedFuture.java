package dev.weft.internal.calls;

import dev.weft.internal.task.GuardState;
import dev.weft.internal.task.Latch;
import dev.weft.internal.task.Waiter;
import dev.weft.internal.util.TinyLock;
import dev.weft.internal.util.WeakIdentityMap;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.WaitDescription;
import java.lang.ref.WeakReference;
import java.util.concurrent.CompletableFuture;

/**
 * The one callback that all who await a future share. Taking a callback off a future walks all of its others, so with one
 * for each waiter, cancelling them would take quadratic time.
 */
final class AwaitedFuture {
    // Invariant: under LOCK, a future is in the table exactly while it has waiters.
    // The first waiter adds the callback before it leaves, and the last to leave removes it.
    private static final TinyLock LOCK = Waiter.newLock();

    /** Weak on both sides, since an abandoned task never leaves. Its waiters and the callback keep a value alive. */
    private static final WeakIdentityMap<CompletableFuture<?>, WeakReference<AwaitedFuture>> TABLE =
            new WeakIdentityMap<>();

    private final Latch completed = new Latch(GuardState.unnumbered("CompletionStage", AwaitedFuture::describe));
    private final CompletableFuture<Boolean> givenUp = new CompletableFuture<>();
    private int waiters = 1;

    private AwaitedFuture() {}

    /** Waits until the future is done. The caller has passed its checkpoint. */
    static void await(CompletableFuture<?> future, Waiter caller) {
        var own = new AwaitedFuture();
        AwaitedFuture shared = own.joinOthers(future);
        try {
            if (shared == own) own.listenTo(future);
            shared.completed.await(caller, TaskCalls.AWAIT, SchedulerClock.NEVER);
        } finally {
            if (shared.leave(future)) shared.givenUp.complete(true);
        }
    }

    /** A cancelled wait must not leave its callback on the future. Only anyOf removes one, when another source wins. */
    private void listenTo(CompletableFuture<?> future) {
        var _ = CompletableFuture.anyOf(future, givenUp).whenComplete((_, _) -> completed.open());
    }

    /** Returns that of the future's earlier waiters, or else this one. */
    private AwaitedFuture joinOthers(CompletableFuture<?> future) {
        LOCK.lock();
        try {
            WeakReference<AwaitedFuture> entry = TABLE.get(future);
            if (entry != null && entry.get() instanceof AwaitedFuture earlier) {
                earlier.waiters++;
                return earlier;
            }
            TABLE.put(future, new WeakReference<>(this));
            return this;
        } finally {
            LOCK.unlock();
        }
    }

    /** Returns whether the caller was the last waiter. */
    private boolean leave(CompletableFuture<?> future) {
        LOCK.lock();
        try {
            if (--waiters > 0) return false;
            TABLE.remove(future);
            return true;
        } finally {
            LOCK.unlock();
        }
    }

    private static void describe(WaitDescription wait) {
        wait.hint("something must complete the future on every path, also when it fails.");
    }
}
