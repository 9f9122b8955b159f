package dev.weft.cleanup;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.testing.Runs.awaitParked;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.scope.Group;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a task does in its {@code finally} when main returns is done, or its failure is heard. */
class CleanupTest {
    private static final int LINES = 100;

    @TempDir
    private Path folder;

    private static void cleanUpAtShutdown(Backend backend, Body<?> cleanup) {
        Runs.run(
                backend,
                () -> awaitParked(go(() -> {
                    try {
                        sleep(ofDays(1));
                    } finally {
                        cleanup.run();
                    }
                })));
    }

    private static void sendLinesAndReturn(Chan<String> lines) {
        for (int i = 0; i < LINES; i++) lines.send("line " + i + "\n");
    }

    @OnEveryBackend
    void aBlockingCloseInAFinallyWritesEveryLine(Backend backend) throws IOException {
        Path file = folder.resolve("out");
        Runs.run(backend, () -> {
            var lines = Chan.<String>unbuffered();
            go(() -> {
                var writer = blocking(() -> Files.newBufferedWriter(file));
                try {
                    for (String line : lines) blocking(() -> writer.write(line));
                } finally {
                    blocking(writer::close);
                }
            });
            sendLinesAndReturn(lines);
        });
        assertThat(Files.readAllLines(file)).hasSize(LINES);
    }

    @OnEveryBackend
    void aWriterOverAFileChannelIsFlushedByItsClose(Backend backend) throws IOException {
        Path file = folder.resolve("out");
        Runs.run(backend, () -> {
            var lines = Chan.<String>unbuffered();
            go(() -> {
                try (var writer =
                        new BufferedWriter(Channels.newWriter(FileChannel.open(file, CREATE, WRITE), UTF_8))) {
                    for (String line : lines) writer.write(line);
                }
            });
            sendLinesAndReturn(lines);
        });
        assertThat(Files.readAllLines(file)).hasSize(LINES);
    }

    @OnEveryBackend
    void aSocketWriteInAFinallyArrives(Backend backend) throws IOException {
        try (var sockets = Sockets.ofChannels()) {
            cleanUpAtShutdown(backend, sockets::write);
            assertThat(sockets.far().getInputStream().read()).isOne();
        }
    }

    @OnEveryBackend
    void aCommitThatTimesOutOrIsResetFailsTheRun(Backend backend) throws IOException {
        try (var sockets = Sockets.plain()) {
            sockets.near().setSoTimeout(1);
            assertThatThrownBy(() -> cleanUpAtShutdown(backend, () -> uncancellable(sockets::read)))
                    .hasCauseInstanceOf(SocketTimeoutException.class);
            assertThatThrownBy(() -> cleanUpAtShutdown(backend, sockets::read))
                    .hasCauseInstanceOf(SocketTimeoutException.class);

            sockets.near().setSoTimeout(0);
            sockets.far().setSoLinger(true, 0);
            sockets.far().close();
            Body<RuntimeException> commit = () -> {
                throw new IllegalStateException("commit failed", catchThrowable(sockets::read));
            };
            assertThatIllegalStateException()
                    .isThrownBy(() -> cleanUpAtShutdown(backend, () -> uncancellable(commit)))
                    .withCauseInstanceOf(SocketException.class);
        }
    }

    @OnEveryBackend
    void whatEscapesUncancellableIsAFailureEvenIfItLooksLikeACancellation(Backend backend) {
        var lookAlike = new CancellationException("the pool dropped our write");
        Body<RuntimeException> cleanup = () -> uncancellable(() -> {
            throw lookAlike;
        });
        assertThatThrownBy(() -> cleanUpAtShutdown(backend, cleanup)).isSameAs(lookAlike);
    }

    @OnEveryBackend
    void aMembersFailureIsNotTakenForTheCancellationOfItsGroupsOwner(Backend backend) {
        var timeout = new InterruptedIOException("the client's own timeout");
        Throwable thrown = catchThrowable(() -> Runs.run(backend, () -> {
            var started = new Signal();
            go(() -> Group.<IOException>run(group -> group.go(() -> {
                try {
                    started.fire();
                    sleep(ofDays(1));
                } finally {
                    blocking(() -> failWith(timeout));
                }
            })));
            started.await();
        }));
        assertThat(thrown).cause().isSameAs(timeout);
    }

    private static <X extends Exception> void failWith(X failure) throws X {
        throw failure;
    }

    @OnEveryBackend
    void aCloseThatWasInterruptedIsAFailure(Backend backend) {
        var unfinished = new InterruptedException("gave up flushing");
        AutoCloseable pool = () -> failWith(unfinished);
        assertThatThrownBy(() -> Runs.run(
                        backend,
                        () -> awaitParked(go(() -> {
                            try (pool) {
                                sleep(ofDays(1));
                            }
                        }))))
                .cause()
                .isSameAs(unfinished);
    }

    @Test
    void closingAListenerAndReturningStopsItsAcceptorCleanly() throws IOException {
        var accepting = new AtomicReference<Task>();
        Runs.run(Backend.VIRTUAL, () -> {
            try (var listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                accepting.set(go(listener::accept));
                Weft.yieldNow();
            }
        });
        assertThat(accepting.get().isCancelled()).isTrue();
    }

    @OnEveryBackend
    void aShieldedGroupDoesAllItsWorkDuringShutdown(Backend backend) {
        var flushed = new AtomicInteger();
        Body<RuntimeException> flush = () -> {
            Weft.yieldNow();
            flushed.incrementAndGet();
        };
        cleanUpAtShutdown(
                backend,
                () -> uncancellable(() -> Group.run(group -> {
                    for (int i = 0; i < 3; i++) group.go(() -> Group.run(inner -> inner.go(flush)));
                })));
        assertThat(flushed).hasValue(3);
    }

    @OnEveryBackend
    void shutdownSparesWhatAShieldSpawnedUntilTheShieldEnds(Backend backend) {
        var helper = new AtomicReference<Task>();
        var grandchild = new CompletableFuture<Task>();
        Runs.run(backend, () -> {
            var spawned = new Signal();
            go(() -> uncancellable(() -> {
                Task self = Task.current();
                helper.set(go(() -> {
                    uncancellable(() -> grandchild.complete(go(() -> sleep(ofDays(1)))));
                    spawned.fire();
                    sleep(ofDays(1));
                }));
                while (!self.isCancelled()) Weft.yieldNow();
                assertThat(helper.get().isCancelled()).isFalse();
                assertThat(grandchild.join().isCancelled()).isFalse();
            }));
            spawned.await();
        });
        assertThat(List.of(helper.get(), grandchild.join())).allMatch(Task::isCancelled);
    }

    @OnEveryBackend
    void aTaskThatOutlivesTheShieldThatSpawnedItIsNotSpared(Backend backend) {
        var child = new AtomicReference<Task>();
        Runs.run(backend, () -> uncancellable(() -> child.set(go(() -> sleep(ofDays(1))))));
        assertThat(child.get().isCancelled()).isTrue();
    }

    @OnEveryBackend
    void aGroupWhoseMemberAShutdownCutShortDoesNotSucceed(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).start();
        assertThatThrownBy(() -> Group.run(group -> {
                    scheduler.go(() -> group.go(() -> sleep(ofDays(1)))).join();
                    scheduler.close();
                }))
                .isInstanceOf(CancellationException.class)
                .hasMessageContaining("shutdown");
    }

    @OnEveryBackend
    void aSendThatShutdownHasToAbortFailsTheRun(Backend backend) {
        assertThatIllegalStateException()
                .isThrownBy(() -> cleanUpAtShutdown(
                        backend,
                        () -> uncancellable(() ->
                                Chan.<String>unbuffered().named("last words").send("bye"))))
                .withMessageContainingAll("had to abort", "\"last words\"");
    }

    @OnEveryBackend
    void aCloseThatBreaksALockCycleSaysSoOnce(Backend backend) {
        var scheduler = Scheduler.builder().backend(backend).start();
        List<Mutex> locks = List.of(new Mutex().named("a"), new Mutex().named("b"));
        var holding = new WaitGroup();
        holding.add(2);
        for (List<Mutex> order : List.of(locks, locks.reversed())) {
            scheduler.go(() -> {
                try (var _ = order.get(0).hold()) {
                    holding.done();
                    uncancellable(holding::await);
                    order.get(1).hold().close();
                }
            });
        }
        holding.await();
        assertThatThrownBy(scheduler::close)
                .hasMessageContainingAll("had to abort", "Cycle:", "Mutex \"a\"", "Mutex \"b\"")
                .hasNoSuppressedExceptions();
    }
}
