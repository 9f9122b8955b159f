package dev.weft.cleanup;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.uncancellable;
import static dev.weft.Weft.yieldNow;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.spi.CancelScope;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.Pipe;
import java.nio.channels.Selector;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An interrupt is only a means to end an interruptible JDK wait, and it comes at most once. */
class InterruptTest {
    @Retention(RetentionPolicy.RUNTIME)
    @ParameterizedTest
    @EnumSource(value = Place.class, names = "CONTINUATION", mode = EnumSource.Mode.EXCLUDE)
    @interface OnEveryOwnThread {}

    @TempDir
    private Path folder;

    private void writeToAFileChannel() throws IOException {
        try (var file = FileChannel.open(folder.resolve("out"), CREATE, WRITE)) {
            assertThat(file.write(ByteBuffer.allocate(3))).isEqualTo(3);
        }
    }

    private static void underADeadline(Body<?> body) throws Exception {
        // Long enough that the body has begun, which a context that has ended would not let it.
        try (var context = Context.background().withTimeout(ofMillis(20))) {
            context.run(body);
        }
    }

    private static void assertADeadlineEnds(Body<?> wait) {
        assertThatThrownBy(() -> underADeadline(wait)).isInstanceOf(ContextException.class);
        assertThat(Thread.interrupted()).isFalse();
    }

    /** An interrupt would end this wait, which is long enough for one that is due to arrive. */
    private static void waitInTheJdkInFull() throws InterruptedException {
        assertThat(new CountDownLatch(1).await(10, TimeUnit.MILLISECONDS)).isFalse();
    }

    @OnEveryOwnThread
    @SuppressWarnings("WaitNotInLoop") // nothing ever notifies it
    void aDeadlineEndsEachKindOfInterruptibleJdkWait(Place place) throws Exception {
        var monitor = new Object();
        Pipe pipe = Pipe.open();
        try (var sockets = Sockets.ofChannels();
                var selector = Selector.open();
                var source = pipe.source();
                var _ = pipe.sink()) {
            List<Body<?>> waits = List.of(
                    () -> Thread.sleep(ofDays(1)),
                    sockets::read,
                    () -> source.read(ByteBuffer.allocate(1)),
                    new SynchronousQueue<>()::take,
                    new CompletableFuture<>()::get,
                    () -> {
                        selector.select();
                        yieldNow();
                    },
                    () -> {
                        synchronized (monitor) {
                            monitor.wait();
                        }
                    });
            place.run(() -> waits.forEach(InterruptTest::assertADeadlineEnds));
        }
    }

    @Test
    void aDeadlineEndsAPlainSocketsReadOnVirtual() throws Exception {
        try (var sockets = Sockets.plain()) {
            Runs.run(Backend.VIRTUAL, () -> assertADeadlineEnds(sockets::read));
        }
    }

    @ParameterizedTest
    @EnumSource
    void codeThatIsCancelledWhileItWorksKeepsItsFileChannel(Place place) throws Exception {
        place.run(() -> {
            try (var scope = CancelScope.open()) {
                scope.cancel();
                for (int i = 0; i < 200; i++) writeToAFileChannel();
                assertThat(Thread.currentThread().isInterrupted()).isFalse();
            }
        });
    }

    @OnEveryOwnThread
    void aCancelThatLandsInWorkEndsTheNextJdkWaitAndNoLaterOne(Place place) throws Exception {
        place.run(() -> {
            try (var scope = CancelScope.open()) {
                scope.cancel();
                assertThatThrownBy(() -> Thread.sleep(ofDays(1))).isInstanceOf(InterruptedException.class);
                waitInTheJdkInFull();
            }
        });
    }

    @ParameterizedTest
    @EnumSource
    void cleanupAfterACancelledWeftWaitIsNeverInterrupted(Place place) throws Exception {
        place.run(() -> {
            try (var outer = CancelScope.open();
                    var inner = CancelScope.open()) {
                inner.cancel();
                assertThatThrownBy(Weft::yieldNow).isInstanceOf(CancellationException.class);
                outer.cancel();
                waitInTheJdkInFull();
                writeToAFileChannel();
            }
        });
    }

    @OnEveryOwnThread
    void aCancellationThatTheCodeHasNotHeardOfOutlivesAnInnerOneThatItHas(Place place) throws Exception {
        place.run(() -> {
            try (var outer = CancelScope.open()) {
                try (var inner = CancelScope.open()) {
                    inner.cancel();
                    assertThatThrownBy(Weft::yieldNow).isInstanceOf(CancellationException.class);
                    outer.cancel();
                }
                assertThatThrownBy(() -> Thread.sleep(ofDays(1))).isInstanceOf(InterruptedException.class);
            }
        });
    }

    @OnEveryOwnThread
    void cleanupsOwnDeadlineStillEndsItsJdkWait(Place place) throws Exception {
        place.run(() -> {
            try (var scope = CancelScope.open()) {
                scope.cancel();
                assertThatThrownBy(Weft::yieldNow).isInstanceOf(CancellationException.class);
                assertThatThrownBy(() -> underADeadline(() -> Thread.sleep(ofDays(1))))
                        .isInstanceOf(CancellationException.class);
                uncancellable(() -> assertADeadlineEnds(() -> Thread.sleep(ofDays(1))));
            }
        });
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    @SuppressWarnings("LockNotBeforeTry") // the lock is a gate
    void aWaitThatIgnoresInterruptsGetsNoneAndTheNextOneDoes(Backend backend) throws Exception {
        Runs.run(backend, () -> {
            var lock = new ReentrantLock();
            var permits = new Semaphore(0);
            var future = new CompletableFuture<Boolean>();
            lock.lock();
            Task task = go(() -> {
                Task.current().cancel();
                lock.lock();
                permits.acquireUninterruptibly();
                future.join();
                writeToAFileChannel();
                assertThatThrownBy(() -> Thread.sleep(ofDays(1))).isInstanceOf(InterruptedException.class);
            });
            while (!lock.hasQueuedThreads()) yieldNow();
            waitInTheJdkInFull();
            lock.unlock();
            while (!permits.hasQueuedThreads()) yieldNow();
            waitInTheJdkInFull();
            permits.release();
            while (future.getNumberOfDependents() == 0) yieldNow();
            waitInTheJdkInFull();
            future.complete(true);
            task.join();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aCancelThatLandsInAJdkPoolsCloseDropsNoJob(Place place) throws Exception {
        var done = new AtomicInteger();
        place.run(() -> {
            try (var scope = CancelScope.open();
                    var pool = Executors.newSingleThreadExecutor()) {
                for (int i = 0; i < 3; i++) {
                    var _ = pool.submit(() -> {
                        waitInTheJdkInFull();
                        return done.incrementAndGet();
                    });
                }
                scope.cancel();
            }
        });
        assertThat(done).hasValue(3);
    }

    @ParameterizedTest
    @EnumSource
    void aTaskThatAsksWhetherItIsCancelledHasHeardOfIt(Backend backend) throws Exception {
        var flushed = new AtomicInteger();
        Runs.run(
                backend,
                () -> go(() -> {
                    while (!Task.current().isCancelled()) Thread.onSpinWait();
                    waitInTheJdkInFull();
                    for (int i = 0; i < 3; i++) blocking(flushed::incrementAndGet);
                }));
        assertThat(flushed).hasValue(3);
    }

    @OnEveryOwnThread
    void aDeadlineEndsAFilesTransferFromASocket(Place place) throws Exception {
        try (var sockets = Sockets.ofChannels();
                var file = FileChannel.open(folder.resolve("out"), CREATE, WRITE)) {
            place.run(() ->
                    assertADeadlineEnds(() -> file.transferFrom(sockets.near().getChannel(), 0, 1)));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"VIRTUAL", "THREADS", "PARALLEL"})
    @SuppressWarnings({"LockNotBeforeTry", "WaitNotInLoop"}) // the lock is a gate
    void aConditionThatWasSignalledRetakesItsLockUninterrupted(Backend backend) throws Exception {
        Runs.run(backend, () -> {
            var lock = new ReentrantLock();
            var filled = lock.newCondition();
            var thread = new CompletableFuture<Thread>();
            Task task = go(() -> {
                lock.lock();
                thread.complete(Thread.currentThread());
                filled.await();
                writeToAFileChannel();
            });
            Thread waiting = Weft.await(thread);
            lock.lock();
            filled.signal();
            // A stray wake-up moves it from the condition to the lock's own queue.
            do {
                LockSupport.unpark(waiting);
                yieldNow();
            } while (LockSupport.getBlocker(waiting) == null || LockSupport.getBlocker(waiting) == filled);
            task.cancel();
            waitInTheJdkInFull();
            lock.unlock();
            task.join();
        });
    }

    @OnEveryOwnThread
    void afterABrokenReadCleanupWritesThroughBlockingOrUncancellable(Place place) throws Exception {
        try (var sockets = Sockets.ofChannels()) {
            place.run(() -> assertADeadlineEnds(() -> {
                try {
                    sockets.read();
                } finally {
                    for (int i = 0; i < 3; i++) blocking(this::writeToAFileChannel);
                    uncancellable(this::writeToAFileChannel);
                }
            }));
        }
    }

    @OnEveryOwnThread
    void whatTheLeftoverFlagBreaksInCleanupIsAFailure(Place place) throws Exception {
        try (var first = Sockets.ofChannels();
                var second = Sockets.ofChannels()) {
            place.run(() -> {
                try (var scope = CancelScope.open()) {
                    scope.cancel();
                    assertThatThrownBy(first::read)
                            .satisfies(e -> assertThat(CancelScope.failureIn(e)).isNull());
                    for (Body<?> cleanup : List.<Body<?>>of(second::write, this::writeToAFileChannel)) {
                        assertThatThrownBy(cleanup::run)
                                .isInstanceOf(ClosedByInterruptException.class)
                                .satisfies(e ->
                                        assertThat(CancelScope.failureIn(e)).isSameAs(e));
                    }
                }
            });
        }
    }
}
