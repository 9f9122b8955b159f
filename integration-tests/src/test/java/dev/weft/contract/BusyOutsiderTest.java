package dev.weft.contract;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import dev.weft.spi.Outcome;
import dev.weft.spi.SchedulerClock;
import dev.weft.spi.SchedulerWaiter;
import dev.weft.spi.WaitDescription;
import dev.weft.spi.WaitNode;
import dev.weft.spi.WaitQueue;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;

/** An outsider goes on using a primitive while the judge looks at it, so no two looks need agree. */
class BusyOutsiderTest {
    /** A wait that an outsider holds at every other look. */
    private static final class Turnstile {
        private static final Operation PASS = Operation.uncancellable("pass");

        final CompletableFuture<SchedulerWaiter> outsider = new CompletableFuture<>();
        final CountDownLatch looks = new CountDownLatch(8);
        private final Guard guard = Guard.of("Turnstile", this::describe);
        private final WaitQueue waiters = new WaitQueue(guard);

        private void describe(WaitDescription wait) {
            if (looks.getCount() % 2 == 1) wait.heldBy(requireNonNull(outsider.getNow(null)), "held");
            looks.countDown();
        }

        void pass() {
            SchedulerWaiter caller = SchedulerWaiter.checkpoint(PASS, guard);
            WaitNode node;
            guard.lock();
            try {
                node = caller.arm(PASS);
                waiters.add(node);
            } finally {
                guard.unlock();
            }
            waiters.await(node, SchedulerClock.NEVER);
        }

        void open() {
            WaitNode woken;
            guard.lock();
            try {
                woken = waiters.claimAll(Outcome.WOKEN);
            } finally {
                guard.unlock();
            }
            if (woken != null) woken.ready();
        }
    }

    @OnEveryBackend
    void aShutdownDoesNotAbortAWaitThatAnOutsiderHoldsNowAndThen(Backend backend) throws Exception {
        var turnstile = new Turnstile();
        var outsider = new FutureTask<Void>(() -> {
            turnstile.outsider.complete(SchedulerWaiter.current());
            turnstile.looks.await();
            turnstile.open();
            return null;
        });
        Thread.ofPlatform().daemon().start(outsider);
        turnstile.outsider.get();
        var passed = new AtomicBoolean();
        Runs.run(
                backend,
                () -> awaitParked(go(() -> {
                    turnstile.pass();
                    passed.set(true);
                })));
        outsider.get();
        assertThat(passed).isTrue();
    }
}
