package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.nanoTime;
import static dev.weft.Weft.sleep;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.Peers.PORT;
import static dev.weft.test.Peers.echoHost;
import static dev.weft.test.Peers.explore;
import static dev.weft.test.Peers.network;
import static dev.weft.test.Peers.read;
import static dev.weft.test.Peers.roundTrip;
import static dev.weft.test.Peers.write;
import static dev.weft.test.Programs.failureOf;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.DeadlockException;
import dev.weft.Task;
import dev.weft.net.Net;
import dev.weft.net.SimulatedHost;
import dev.weft.net.SimulatedNetwork;
import dev.weft.testing.OnCarrierBackends;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NoRouteToHostException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class SimulatedNetworkTest {
    @OnCarrierBackends
    void loopbackWorksWithNoSetUpAndTakesNoTime(Backend backend) {
        options().backend(backend).preemptive().runs(40).explore(() -> {
            try (ServerSocket listener = Net.listen("localhost", 80);
                    Socket client = Net.connect("127.0.0.1", 80);
                    Socket server = listener.accept()) {
                write(client, "hello");
                assertThat(read(server, 5)).isEqualTo("hello");
                assertThat(server.getRemoteSocketAddress()).isEqualTo(client.getLocalSocketAddress());
                assertThat(nanoTime()).isZero();
            }
        });
    }

    @Test
    void eachHostHasItsOwnPortsAndItsOwnLoopback() {
        explore(() -> {
            SimulatedHost a = echoHost("a");
            echoHost("B");
            try (var _ = Net.listen("localhost", PORT);
                    Socket socket = Net.connect("b", PORT)) {
                assertThat(roundTrip(socket, "ping")).isEqualTo("ping");
                assertThat(socket.getInetAddress().getHostName()).isEqualTo("b");
                a.go(() -> assertThatThrownBy(() -> Net.connect("main", PORT)).isInstanceOf(ConnectException.class))
                        .join();
            }
        });
    }

    @Test
    void aHostCanHaveTheLiteralAddressOfAConfigurationFile() {
        explore(() -> {
            echoHost("192.0.2.5");
            assertThat(roundTrip(Net.connect("192.0.2.5", PORT), "ping")).isEqualTo("ping");
        });
    }

    @Test
    void anAddressThatALibraryResolvedElsewhereReachesTheHostOfThatName() {
        explore(() -> {
            echoHost("db");
            var resolved = InetAddress.getByAddress("db", new byte[] {127, 0, 0, 1});
            assertThat(roundTrip(Net.connect(new InetSocketAddress(resolved, PORT)), "ping"))
                    .isEqualTo("ping");
        });
    }

    @Test
    void aWrongNameOrAddressSaysHowToAddTheHost() {
        explore(() -> {
            SimulatedHost db = network().host("db");
            assertThatThrownBy(() -> Net.connect("bd", PORT))
                    .isInstanceOf(UnknownHostException.class)
                    .hasMessageContainingAll("bd", "[main, db]", "host(name)");
            assertThatThrownBy(() -> Net.connect("198.18.9.9", PORT))
                    .isInstanceOf(NoRouteToHostException.class)
                    .hasMessageContainingAll("198.18.9.9", "host(name)");
            assertThatThrownBy(() -> Net.listen(db.address(PORT)))
                    .isInstanceOf(BindException.class)
                    .hasMessageContainingAll("runs on Host \"main\"", "go or boot");
        });
    }

    @Test
    void misuseIsExplained() {
        assertThatThrownBy(SimulatedNetwork::current).hasMessageContaining("not in a simulation");
        var stale = new AtomicReference<SimulatedHost>();
        options().runs(1).explore(() -> stale.set(network().host("db")));
        explore(() -> {
            assertThatThrownBy(() -> stale.get().crash()).hasMessageContaining("another run");
            assertThatThrownBy(() -> network().partition(stale.get())).hasMessageContaining("another run");
            assertThatThrownBy(() -> network().partition()).hasMessageContaining("heal()");
            assertThatThrownBy(() -> network().host("db:5432")).hasMessageContaining("with no port");
            assertThatThrownBy(() -> network().host("LocalHost")).hasMessageContaining("\"main\"");
            assertThatThrownBy(() -> network().latency(ofMillis(2), ofMillis(1)))
                    .hasMessageContaining("shortest first");
            assertThatThrownBy(() -> network().buffers(0)).hasMessageContaining("at least 1 byte");
        });
    }

    @Test
    void aConnectAndAnEchoEachTakeTwoLatencies() {
        explore(() -> {
            network().latency(ofSeconds(10));
            Socket socket = Net.connect(echoHost("far").address(PORT));
            assertThat(ofNanos(nanoTime())).isEqualTo(ofSeconds(20));
            roundTrip(socket, "ping");
            assertThat(ofNanos(nanoTime())).isEqualTo(ofSeconds(40));
        });
    }

    @Test
    void jitterFollowsTheSeedAndKeepsAConnectionInOrder() {
        assertThat(jitteredTimes(Backend.VIRTUAL, 1))
                .isEqualTo(jitteredTimes(Backend.CONTINUATION, 1))
                .isNotEqualTo(jitteredTimes(Backend.VIRTUAL, 2))
                .doesNotHaveDuplicates();
    }

    private static List<Long> jitteredTimes(Backend backend, long seed) {
        var times = new ArrayList<Long>();
        options().backend(backend).seed(seed).allowLeftovers().runs(10).explore(() -> {
            network().latency(ZERO, ofMillis(100));
            Socket socket = Net.connect(echoHost("far").address(PORT));
            for (char letter = 'a'; letter <= 'h'; letter++) {
                write(socket, String.valueOf(letter));
                sleep(ofMillis(1));
            }
            assertThat(read(socket, 8)).isEqualTo("abcdefgh");
            times.add(nanoTime());
        });
        return times;
    }

    @Test
    void aWriterWaitsWhileBothBuffersAreFull() {
        explore(() -> {
            network().buffers(4);
            try (ServerSocket listener = Net.listen("localhost", 0);
                    Socket client = Net.connect("localhost", listener.getLocalPort());
                    Socket server = listener.accept()) {
                Task writer = go(() -> write(client, "123456789"));
                Explorer.settle();
                assertThat(server.getInputStream().available()).isEqualTo(8);
                assertThat(writer.isDone()).isFalse();
                assertThat(read(server, 9)).isEqualTo("123456789");
            }
        });
    }

    @Test
    void aConnectBeyondTheBacklogWaitsForRoom() {
        explore(() -> {
            try (ServerSocket listener = Net.serverSocketFactory().createServerSocket(PORT, 1)) {
                Net.connect("localhost", PORT);
                Net.connect("localhost", PORT);
                Task third = go(() -> Net.connect("localhost", PORT));
                assertThat(third.joinWithin(ofSeconds(1))).isFalse();
                listener.accept();
                assertThat(third.joinWithin(ofMillis(1))).isTrue();
            }
        });
    }

    @Test
    void aPartitionHoldsBytesAndConnectsUntilItHeals() {
        explore(() -> {
            SimulatedHost db = echoHost("db");
            SimulatedHost cache = echoHost("cache");
            echoHost("web");
            Socket socket = Net.connect(db.address(PORT));
            socket.setSoTimeout(5_000);
            write(socket, "in flight,");
            network().partition(db, cache);
            write(socket, "sent later");
            Task connecting = go(() -> Net.connect(db.address(PORT)));

            assertThatThrownBy(() -> read(socket, 1)).isInstanceOf(SocketTimeoutException.class);
            assertThat(connecting.isDone()).isFalse();
            assertThat(roundTrip(Net.connect("web", PORT), "same side")).isEqualTo("same side");
            cache.go(() -> assertThat(roundTrip(Net.connect("db", PORT), "x")).isEqualTo("x"))
                    .join();

            network().heal();
            assertThat(read(socket, 20)).isEqualTo("in flight,sent later");
            connecting.join();
        });
    }

    @Test
    void aConnectThatGetsNoAnswerTimesOutAndNeverArrives() {
        explore(() -> {
            SimulatedHost db = network().host("db");
            Task server = db.go(() -> Net.listen(db.address(PORT)).accept());
            network().partition(db);

            assertThatThrownBy(() -> Net.connect("db", PORT))
                    .isInstanceOf(ConnectException.class)
                    .hasMessageContaining("timed out");
            assertThat(ofNanos(nanoTime())).isEqualTo(ofSeconds(127));
            network().heal();
            assertThat(server.joinWithin(ofHours(1))).isFalse();
        });
    }

    @Test
    void aResetEndsTheWaitsAtBothEndsAndLosesWhatIsOnItsWay() {
        explore(() -> {
            SimulatedHost db = network().host("db");
            Task server = db.go(() -> {
                Socket accepted = Net.listen(db.address(PORT)).accept();
                assertThatThrownBy(() -> read(accepted, 1)).hasMessageContaining("Connection reset");
            });
            Socket socket = Net.connect("db", PORT);
            write(socket, "lost");
            db.resetConnections();

            server.join();
            assertThatThrownBy(() -> read(socket, 1)).hasMessageContaining("Connection reset");
            assertThatThrownBy(() -> write(socket, "x")).isInstanceOf(SocketException.class);
        });
    }

    @OnCarrierBackends
    void twoEndsThatBothWaitToReadAreADeadlockAndTheStoryTellsWhatWasDelivered(Backend backend) {
        var failure = failureOf(options().backend(backend), () -> {
            SimulatedHost db = network().host("db");
            db.go(() -> read(Net.listen(db.address(PORT)).accept(), 6));
            Socket socket = Net.connect("db", PORT);
            write(socket, "hello");
            read(socket, 1);
        });

        assertThat(failure).hasCauseInstanceOf(DeadlockException.class);
        assertThat(failure.getMessage())
                .contains("all tasks are asleep", "db:7", "all that the peer wrote has been read", "flushes")
                .contains("moves to 1 ms, delivers a connect from main to db")
                .contains("moves to 3 ms, delivers 5 bytes from main to db", "wakes, gets 5 bytes")
                .contains("waits to read from Socket \"db:7\" at Peers.read(Peers.java:");
    }

    @Test
    void twoEndsThatBothWaitToWriteAreADeadlock() {
        var failure = failureOf(options(), () -> {
            network().buffers(1024);
            Net.connect(echoHost("db").address(PORT)).getOutputStream().write(new byte[100_000]);
        });

        assertThat(failure).hasCauseInstanceOf(DeadlockException.class);
        assertThat(failure.getMessage()).contains("the peer has not read the last 2048 bytes", "in another task");
    }

    @Test
    void aWaitBehindAPartitionThatNeverHealsNamesIt() {
        var failure = failureOf(options(), () -> {
            SimulatedHost db = echoHost("db");
            Socket socket = Net.connect("db", PORT);
            network().partition(db);
            roundTrip(socket, "ping");
        });

        assertThat(failure.getCause()).hasMessageContaining("a partition cuts Host \"main\" off from Host \"db\"");
        assertThat(failure.getMessage()).contains("cuts off [Host \"db\"]", "holds 4 bytes from main to db");
    }
}
