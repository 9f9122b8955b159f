package dev.weft.net;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.net.Sockets.ANY_PORT;
import static dev.weft.net.Sockets.addressOf;
import static dev.weft.net.Sockets.pair;
import static dev.weft.net.Sockets.receive;
import static dev.weft.net.Sockets.send;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.internal.deadlock.Sleep;
import dev.weft.internal.task.TaskState;
import dev.weft.net.Sockets.Pair;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Who polls a real socket, and what the scheduler says of its waits. */
class SocketsAndSchedulersTest {
    private static void waitAndRead(Pair pair) throws IOException {
        Task reader = go(() -> assertThat(receive(pair.server(), 1)).isEqualTo("x"));
        awaitParked(reader);
        send(pair.client(), "x");
        reader.join();
    }

    @Test
    void aSocketOutlivesEachSchedulerThatWaitedForIt() throws IOException {
        try (Pair pair = Runs.call(Backend.VIRTUAL, Sockets::pair)) {
            for (int round = 0; round < 2; round++) {
                for (Backend backend : Backend.values()) Runs.run(backend, () -> waitAndRead(pair));
            }
            send(pair.client(), "end");
            assertThat(receive(pair.server(), 3)).isEqualTo("end");
        }
    }

    @OnEveryBackend
    void twoSchedulersTakeTurnsAtOneSocketAndLoseNoByte(Backend other) throws IOException {
        int each = 300;
        try (Pair pair = pair();
                Scheduler one = Scheduler.builder().backend(Backend.VIRTUAL).start();
                Scheduler two = Scheduler.builder().backend(other).start()) {
            pair.server().setTcpNoDelay(true);
            var echoes = new ArrayList<Task>();
            for (Scheduler scheduler : List.of(one, two)) {
                echoes.add(scheduler.go(() -> {
                    for (int i = 0; i < each; i++) send(pair.server(), receive(pair.server(), 1));
                }));
            }
            for (int i = 0; i < 2 * each; i++) {
                send(pair.client(), "" + i % 10);
                assertThat(receive(pair.client(), 1)).isEqualTo("" + i % 10);
            }
            echoes.forEach(Task::join);
        }
    }

    @OnCarrierBackends
    void aSchedulerThatIsNotPumpedHoldsUpNeitherASocketNorItsPort(Backend backend) throws IOException {
        try (Scheduler hosted = Scheduler.builder().backend(backend).hosted();
                Pair pair = pair()) {
            ServerSocket listener = Net.listen(ANY_PORT);
            var accepting = hosted.submit(() -> catchThrowable(listener::accept));
            Task used = hosted.go(() -> waitAndRead(pair));
            while (!used.isDone()) hosted.pump(ofMillis(1));

            Runs.run(backend, () -> waitAndRead(pair));
            listener.close();
            Net.listen(addressOf(listener)).close();

            while (!accepting.isDone()) hosted.pump(ofMillis(1));
            SocketContract.assertClosedHere(accepting.join());
        }
    }

    @OnEveryBackend
    void aCloseFromOutsideFreesThePortOfASleepingScheduler(Backend backend) throws IOException {
        try (Scheduler scheduler = Scheduler.builder().backend(backend).start()) {
            InetSocketAddress address = ANY_PORT;
            for (int round = 0; round < 50; round++) {
                ServerSocket listener = Net.listen(address);
                address = addressOf(listener);
                Task acceptor = scheduler.go(() -> SocketContract.assertClosedHere(catchThrowable(listener::accept)));
                awaitParked(acceptor);
                listener.close();
                assertThatThrownBy(() -> Net.connect(addressOf(listener))).isInstanceOf(ConnectException.class);
                acceptor.join();
            }
        }
    }

    private static void isHeardBeside(Backend backend, Body<RuntimeException> busy) throws IOException {
        Runs.run(backend, () -> {
            try (Pair pair = pair()) {
                var heard = new AtomicBoolean();
                awaitParked(go(() -> heard.set(receive(pair.server(), 1).equals("x"))));
                send(pair.client(), "x");
                while (!heard.get()) busy.run();
            }
        });
    }

    /** A failure is a hang. */
    @OnCarrierBackends
    void aLoopThatNeverSleepsLongStillPolls(Backend backend) throws IOException {
        isHeardBeside(backend, () -> yieldNow());
        isHeardBeside(backend, () -> sleep(ofNanos(50_000)));
        isHeardBeside(backend, () -> go(() -> {}).join());
        isHeardBeside(backend, () -> {
            var own = Chan.<String>buffered(1);
            own.send("never parks");
            own.receive();
        });
    }

    @OnCarrierBackends
    void aLoopThatSleepsInItsSelectorHearsOfTimersOutsidersAndSnapshots(Backend backend) throws IOException {
        try (Pair pair = pair();
                Scheduler scheduler = Scheduler.builder().backend(backend).start()) {
            awaitParked(scheduler.go("reader", () -> receive(pair.server(), 1)));
            for (int round = 0; round < 200; round++) {
                var fired = new Signal();
                Task waiter = scheduler.go(fired::await);
                awaitParked(waiter);
                fired.fire();
                waiter.join();
            }
            scheduler.go(() -> sleep(ofMillis(3))).join();
            assertThat(scheduler.dump()).contains("\"reader\"");
            send(pair.client(), "x");
        }
    }

    @OnCarrierBackends
    void aTaskThatKeepsTheCarrierFromAReadySocketIsNamed(Backend backend) throws IOException {
        try (var log = new WeftLog();
                Pair pair = pair()) {
            Scheduler.builder().backend(backend).stallThreshold(ofMillis(100)).run(() -> {
                awaitParked(go(() -> receive(pair.server(), 1)));
                send(pair.client(), "x");
                while (log.containing("\"main\" has kept the carrier").isEmpty()) Thread.onSpinWait();
            });
        }
    }

    @Test
    void aStaticInitializerWaitsForASocketThoughItPinsTheCarrier() {
        assertThat(Runs.call(Backend.VIRTUAL, () -> Driver.GREETING)).isEqualTo("xxx");
    }

    private static final class Driver {
        static final String GREETING;

        static {
            try (Pair pair = pair()) {
                pair.client().setSoTimeout(5);
                Throwable silence = catchThrowable(pair.client().getInputStream()::read);
                assertThat(silence).isInstanceOf(SocketTimeoutException.class);
                pair.client().setSoTimeout(0);
                var heard = new StringBuilder();
                // Each read after the first waits for a poll, since the one before emptied the socket.
                while (heard.length() < 3) {
                    send(pair.server(), "x");
                    heard.append(receive(pair.client(), 1));
                }
                GREETING = heard.toString();
            } catch (IOException e) {
                throw new AssertionError(e);
            }
        }
    }

    @OnEveryBackend
    void aCancelSendsNoInterrupt(Backend backend) throws IOException {
        Runs.run(backend, () -> {
            try (Pair pair = pair()) {
                var flagged = new CompletableFuture<Boolean>();
                Task reader = go(() -> {
                    assertThatThrownBy(() -> receive(pair.server(), 1)).isInstanceOf(CancellationException.class);
                    flagged.complete(Thread.currentThread().isInterrupted());
                });
                awaitParked(reader);
                reader.cancel();
                reader.join();
                assertThat(flagged).isCompletedWithValue(false);
            }
        });
    }

    @OnEveryBackend
    void aRunEndsCleanlyWhileALibraryWaits(Backend backend) throws IOException {
        try (ServerSocket silent = Net.listen(ANY_PORT);
                Socket socket = Net.socketFactory().createSocket("localhost", silent.getLocalPort())) {
            Runs.run(backend, () -> awaitParked(go(() -> receive(socket, 1))));
            assertThat(socket.isClosed()).isFalse();
        }
    }

    /** Linux drops the requests that a full backlog has no room for. */
    @OnEveryBackend
    @EnabledOnOs(OS.LINUX)
    void aConnectThatGetsNoAnswerTimesOutIsCancelledOrIsClosed(Backend backend) throws IOException {
        Runs.run(backend, () -> {
            try (ServerSocket full = Net.serverSocketFactory().createServerSocket(0, 1, ANY_PORT.getAddress());
                    Socket _ = Net.connect(addressOf(full));
                    Socket _ = Net.connect(addressOf(full))) {
                Socket timed = Net.socketFactory().createSocket();
                assertThatThrownBy(() -> timed.connect(addressOf(full), 5))
                        .isInstanceOf(SocketTimeoutException.class)
                        .hasMessage("Connect timed out");
                assertThat(timed.isClosed()).isTrue();

                Socket cancelled = Net.socketFactory().createSocket();
                Task connecting = go(() -> cancelled.connect(addressOf(full)));
                awaitParked(connecting);
                connecting.cancel();
                connecting.join();
                assertThat(cancelled.isClosed()).isTrue();

                Socket closed = Net.socketFactory().createSocket();
                connecting = go(
                        () -> SocketContract.assertClosedHere(catchThrowable(() -> closed.connect(addressOf(full)))));
                awaitParked(connecting);
                closed.close();
                connecting.join();
            }
        });
    }

    @OnCarrierBackends
    void aLingeringCloseKeepsNoCarrierAndLosesNothing(Backend backend) throws IOException {
        Runs.run(backend, () -> {
            try (Pair pair = pair()) {
                int[] sent = {0};
                Task writer = go(() -> {
                    try {
                        pair.client().getOutputStream().write(new byte[32 << 20]);
                    } catch (WriteCancelledException e) {
                        sent[0] = e.bytesWritten();
                    }
                });
                awaitParked(writer);
                writer.cancel();
                writer.join();
                pair.client().setSoLinger(true, 600);
                pair.client().close();
                assertThat(pair.server().getInputStream().readAllBytes().length).isEqualTo(sent[0]);
            }
        });
    }

    @OnEveryBackend
    void snapshotsAndTimelinesNameThePeer(Backend backend, @TempDir Path folder) throws IOException {
        Path trace = folder.resolve("trace.json");
        String peer = Scheduler.builder().backend(backend).trace(trace).call(() -> {
            try (ServerSocket listener = Net.listen("127.0.0.1", 0);
                    Socket client = Net.connect("localhost", listener.getLocalPort());
                    Socket server = listener.accept()) {
                Task reader = go("reader", () -> receive(client, 1));
                Task acceptor = go("acceptor", listener::accept);
                awaitParked(reader, acceptor);

                assertThat(Scheduler.current().dump())
                        .contains("Socket \"localhost:" + client.getPort() + "\"")
                        .contains("local port " + client.getLocalPort())
                        .contains("ServerSocket \"127.0.0.1:" + client.getPort() + "\"")
                        .containsPattern("\"reader\".* at .*Sockets.java");
                send(server, "x");
                reader.join();
                acceptor.cancel();
                acceptor.join();
                return "localhost:" + client.getPort();
            }
        });
        assertThat(Files.readString(trace)).contains(peer);
    }

    @Test
    void aSocketWaitIsNoDeadlockAndHavingUsedASocketHidesNone() {
        var result = ForkedJvm.of(Verdicts.class).withWeftFlags().run();
        assertThat(result.stdout().lines()).as(result.stderr()).hasSize(Backend.values().length);
        assertThat(result.stdout().lines()).as(result.stderr()).containsOnly("all tasks are asleep");
    }

    /** In a JVM of its own, where nothing else stands in the way of a verdict. */
    static final class Verdicts {
        public static void main(String[] args) throws IOException {
            for (Backend backend : Backend.values()) {
                try (Pair pair = pair()) {
                    Runs.run(backend, () -> {
                        Task reader = go(() -> receive(pair.server(), 1));
                        awaitParked(reader);
                        // This is the judge's own question.
                        assertThat(Sleep.of(List.of(TaskState.of(reader)))).isEqualTo(Sleep.WILL_END);
                        send(pair.client(), "x");
                        reader.join();
                        new Signal().await();
                    });
                } catch (DeadlockException e) {
                    System.out.println(e.getMessage().substring(0, "all tasks are asleep".length()));
                }
            }
        }
    }
}
