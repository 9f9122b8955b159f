package dev.weft.net;

import static dev.weft.net.Sockets.addressOf;
import static dev.weft.net.Sockets.noise;
import static dev.weft.net.Sockets.receive;
import static dev.weft.net.Sockets.reset;
import static dev.weft.net.Sockets.send;
import static java.net.StandardSocketOptions.SO_KEEPALIVE;
import static java.net.StandardSocketOptions.SO_LINGER;
import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.TCP_NODELAY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.net.Sockets.Pair;
import dev.weft.testing.Runs;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every Socket and ServerSocket promises: the JDK's, Weft's and a simulation's. A subclass says which, and where. */
abstract class SocketContract {
    /** More than a {@link #pair} holds in its buffers. */
    static final int FLOOD = 1 << 20;

    private static final int BUFFER = 64 << 10;

    abstract void run(Body<Exception> body) throws Exception;

    /** Returns an unconnected socket. */
    abstract Socket newSocket() throws IOException;

    /** Returns an unbound server socket. */
    abstract ServerSocket newServerSocket() throws IOException;

    /** Returns an address of the caller's host, with port 0. */
    InetSocketAddress anyPort() {
        return Sockets.ANY_PORT;
    }

    /** Returns once the task waits for a socket. */
    void awaitWaiting(Task task) {
        Runs.awaitParked(task);
    }

    /** A body that runs beside the test's own. */
    interface Helper {
        /** Returns once it waits for a socket. */
        Helper waiting();

        Helper cancel();

        /** Waits for its end, and returns what it threw, or null. */
        Throwable outcome() throws InterruptedException;

        default void succeeds() throws InterruptedException {
            if (outcome() instanceof Throwable thrown) throw new AssertionError("a helper failed", thrown);
        }
    }

    Helper start(Body<Exception> body) {
        var thrown = new AtomicReference<Throwable>();
        Task task = Weft.go(() -> thrown.set(catchThrowable(body::run)));
        return new Helper() {
            @Override
            public Helper waiting() {
                awaitWaiting(task);
                return this;
            }

            @Override
            public Helper cancel() {
                task.cancel();
                return this;
            }

            @Override
            public Throwable outcome() {
                task.join();
                return thrown.get();
            }
        };
    }

    @BeforeAll
    static void makeTheCertificateOutsideAnyRun() throws Exception {
        TestTls.prepare();
    }

    final ServerSocket listen() throws IOException {
        ServerSocket listener = newServerSocket();
        listener.setReceiveBufferSize(BUFFER);
        listener.bind(anyPort());
        return listener;
    }

    final Socket connect(ServerSocket listener) throws IOException {
        Socket client = newSocket();
        client.setSendBufferSize(BUFFER);
        client.setTcpNoDelay(true);
        client.connect(addressOf(listener));
        return client;
    }

    /** Returns a connection with small buffers from the client to the server. */
    final Pair pair() throws IOException {
        try (ServerSocket listener = listen()) {
            var pair = new Pair(connect(listener), listener.accept());
            pair.server().setTcpNoDelay(true);
            return pair;
        }
    }

    /** What a test does with a connection. */
    interface Exchange {
        void run(Socket client, Socket server) throws Exception;
    }

    final void connected(Exchange exchange) throws Exception {
        run(() -> {
            try (Pair pair = pair()) {
                exchange.run(pair.client(), pair.server());
            }
        });
    }

    /** Like {@link #connected}, with TLS layered over both ends and the handshake done. */
    final void secured(String protocol, Exchange exchange) throws Exception {
        connected((plainClient, plainServer) -> {
            SSLSocket client = TestTls.client(plainClient, protocol);
            SSLSocket server = TestTls.server(plainServer);
            Helper accepting = start(server::startHandshake);
            client.startHandshake();
            accepting.succeeds();
            exchange.run(client, server);
        });
    }

    static void assertClosedHere(Throwable thrown) {
        assertThat(thrown).isExactlyInstanceOf(SocketException.class).hasMessage("Socket closed");
    }

    @Test
    void bytesGoBothWaysInOrder() throws Exception {
        connected((client, server) -> {
            client.getOutputStream().write(0xfe);
            client.getOutputStream().write(new byte[] {1, 2, 3, 4}, 1, 2);
            send(server, "back");

            assertThat(server.getInputStream().read()).isEqualTo(0xfe);
            byte[] into = new byte[4];
            server.getInputStream().readNBytes(into, 2, 2);
            assertThat(into).containsExactly(0, 0, 2, 3);
            assertThat(receive(client, 4)).isEqualTo("back");
        });
    }

    @Test
    void aReadWaitsForAPeerThatTrickles() throws Exception {
        connected((client, server) -> {
            Helper reader = start(() -> assertThat(receive(server, 7)).isEqualTo("trickle"));
            for (char each : "trickle".toCharArray()) {
                reader.waiting();
                client.getOutputStream().write(each);
            }
            reader.succeeds();
        });
    }

    @Test
    void aWriteWaitsForAPeerThatDoesNotReadAndLosesNothing() throws Exception {
        byte[] sent = noise(FLOOD);
        connected((client, server) -> {
            Helper writer = start(() -> client.getOutputStream().write(sent)).waiting();
            send(server, "the other way is open");
            assertThat(receive(client, 9)).isEqualTo("the other");

            assertThat(Arrays.mismatch(server.getInputStream().readNBytes(FLOOD), sent))
                    .isEqualTo(-1);
            writer.succeeds();
        });
    }

    @Test
    void twoWritesNeverMix() throws Exception {
        byte[] ones = new byte[FLOOD];
        Arrays.fill(ones, (byte) 1);
        connected((client, server) -> {
            Helper first = start(() -> client.getOutputStream().write(ones)).waiting();
            Helper second = start(() -> send(client, "second")).waiting();

            assertThat(Arrays.mismatch(server.getInputStream().readNBytes(FLOOD), ones))
                    .isEqualTo(-1);
            assertThat(receive(server, 6)).isEqualTo("second");
            first.succeeds();
            second.succeeds();
        });
    }

    @Test
    void twoReadersEachGetOneOfTwoBytes() throws Exception {
        connected((client, server) -> {
            List<Integer> got = new CopyOnWriteArrayList<>();
            Helper first = start(() -> got.add(server.getInputStream().read())).waiting();
            Helper second = start(() -> got.add(server.getInputStream().read())).waiting();
            client.getOutputStream().write(new byte[] {1, 2});

            first.succeeds();
            second.succeeds();
            assertThat(got).containsExactlyInAnyOrder(1, 2);
        });
    }

    @Test
    void emptyReadsAndWritesDoNothingAndBadRangesAreRefused() throws Exception {
        connected((client, server) -> {
            InputStream in = server.getInputStream();
            OutputStream out = client.getOutputStream();
            out.write(new byte[0]);
            assertThat(in.read(new byte[0])).isZero();
            assertThat(in.available()).isZero();
            assertThatThrownBy(() -> in.read(new byte[1], 1, 1)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> out.write(new byte[1], 0, -1)).isInstanceOf(IndexOutOfBoundsException.class);
            assertThatThrownBy(() -> out.write(null)).isInstanceOf(NullPointerException.class);
        });
    }

    @Test
    void availableCountsWhatHasArrivedAndSkipDropsIt() throws Exception {
        connected((client, server) -> {
            send(client, "abcde");
            client.shutdownOutput();
            InputStream in = server.getInputStream();
            assertThat(in.read()).isEqualTo('a');
            while (in.available() < 4) Weft.sleep(Duration.ofMillis(1));

            assertThat(in.available()).isEqualTo(4);
            assertThat(in.skip(2)).isEqualTo(2);
            assertThat(in.read()).isEqualTo('d');
            assertThat(in.skip(9)).isEqualTo(1);
            assertThat(in.available()).isZero();
        });
    }

    @Test
    void aReadTimesOutOnAPeerThatStallsAndTheConnectionLivesOn() throws Exception {
        connected((client, server) -> {
            server.setSoTimeout(10);
            assertThat(server.getSoTimeout()).isEqualTo(10);
            long start = Weft.nanoTime();
            assertThatThrownBy(() -> server.getInputStream().read())
                    .isInstanceOf(SocketTimeoutException.class)
                    .hasMessage("Read timed out");
            assertThat(Weft.nanoTime() - start).isGreaterThanOrEqualTo(10_000_000);

            server.setSoTimeout(0);
            send(client, "late");
            assertThat(receive(server, 4)).isEqualTo("late");
        });
    }

    @Test
    void aReadBehindAnotherTimesOutToo() throws Exception {
        connected((client, server) -> {
            Helper first =
                    start(() -> assertThat(receive(server, 1)).isEqualTo("x")).waiting();
            server.setSoTimeout(5);
            assertThatThrownBy(() -> server.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
            send(client, "x");
            first.succeeds();
        });
    }

    @Test
    void anAcceptTimesOutAndTheListenerLivesOn() throws Exception {
        run(() -> {
            try (ServerSocket listener = listen()) {
                listener.setSoTimeout(5);
                assertThatThrownBy(listener::accept)
                        .isInstanceOf(SocketTimeoutException.class)
                        .hasMessage("Accept timed out");

                listener.setSoTimeout(30_000);
                try (var pair = new Pair(connect(listener), listener.accept())) {
                    assertThat(pair.server().getSoTimeout()).isZero();
                }
            }
        });
    }

    @Test
    void aHalfClosedConnectionStillCarriesTheOtherWay() throws Exception {
        connected((client, server) -> {
            OutputStream out = client.getOutputStream();
            send(client, "request");
            client.shutdownOutput();

            assertThat(client.isOutputShutdown()).isTrue();
            assertThat(receive(server, 100)).isEqualTo("request");
            assertThat(server.getInputStream().read()).isEqualTo(-1);
            send(server, "reply");
            assertThat(receive(client, 5)).isEqualTo("reply");
            assertThatThrownBy(() -> out.write(1)).isInstanceOf(SocketException.class);
            assertThatThrownBy(client::getOutputStream).hasMessage("Socket output is shutdown");
            assertThatThrownBy(client::shutdownOutput).hasMessage("Socket output is already shutdown");
        });
    }

    @Test
    void shuttingTheInputEndsAWaitingRead() throws Exception {
        connected((client, server) -> {
            InputStream in = server.getInputStream();
            Helper reader = start(() -> assertThat(in.read()).isEqualTo(-1)).waiting();
            server.shutdownInput();

            reader.succeeds();
            assertThat(in.available()).isZero();
            assertThatThrownBy(server::getInputStream).hasMessage("Socket input is shutdown");
        });
    }

    @Test
    void shuttingTheOutputEndsAWaitingWrite() throws Exception {
        connected((client, server) -> {
            Helper writer =
                    start(() -> client.getOutputStream().write(new byte[FLOOD])).waiting();
            client.shutdownOutput();
            assertThat(writer.outcome()).isInstanceOf(SocketException.class);
        });
    }

    @Test
    void aCloseFromElsewhereEndsEveryWait() throws Exception {
        connected((client, server) -> {
            Helper reader = start(() -> receive(client, 1)).waiting();
            Helper behind = start(() -> receive(client, 1)).waiting();
            Helper writer =
                    start(() -> client.getOutputStream().write(new byte[FLOOD])).waiting();
            client.close();

            assertClosedHere(reader.outcome());
            assertClosedHere(behind.outcome());
            assertClosedHere(writer.outcome());
        });
    }

    @Test
    void closingAListenerEndsItsAcceptAndFreesItsPort() throws Exception {
        run(() -> {
            ServerSocket listener = listen();
            InetSocketAddress address = addressOf(listener);
            Helper acceptor = start(listener::accept).waiting();
            listener.close();

            assertClosedHere(acceptor.outcome());
            assertThatThrownBy(listener::accept).hasMessage("Socket is closed");
            try (ServerSocket again = newServerSocket()) {
                again.bind(address);
                assertThat(again.getLocalPort()).isEqualTo(address.getPort());
            }
        });
    }

    @Test
    void whatWasWrittenBeforeACloseArrivesAndThenTheEnd() throws Exception {
        connected((client, server) -> {
            send(client, "last words");
            client.close();
            assertThat(receive(server, 100)).isEqualTo("last words");
            assertThat(server.getInputStream().read()).isEqualTo(-1);
        });
    }

    @Test
    void aClosedSocketRefusesAllButAnotherCloseAndKeepsItsAddresses() throws Exception {
        connected((client, server) -> {
            InputStream in = client.getInputStream();
            OutputStream out = client.getOutputStream();
            var remote = client.getRemoteSocketAddress();
            in.close();
            client.close();

            assertThat(client.isClosed()).isTrue();
            assertThat(client.isConnected()).isTrue();
            assertThat(client.getRemoteSocketAddress()).isEqualTo(remote);
            assertThat(client.getLocalPort()).isEqualTo(server.getPort());
            assertClosedHere(catchThrowable(in::read));
            assertClosedHere(catchThrowable(in::available));
            assertClosedHere(catchThrowable(() -> out.write(1)));
            assertThatThrownBy(client::getInputStream).hasMessage("Socket is closed");
            assertThatThrownBy(() -> client.setTcpNoDelay(true)).hasMessage("Socket is closed");
        });
    }

    @Test
    void aResetEndsAWaitingReadAndFailsAllThatFollows() throws Exception {
        connected((client, server) -> {
            Helper reader = start(() -> receive(server, 1)).waiting();
            reset(client);

            assertThat(reader.outcome()).isInstanceOf(SocketException.class).hasMessage("Connection reset");
            assertThatThrownBy(() -> receive(server, 1)).hasMessage("Connection reset");
            assertThatThrownBy(() -> send(server, "x")).isInstanceOf(SocketException.class);
        });
    }

    @Test
    void aPeerThatClosesWithoutReadingEndsAWaitingWrite() throws Exception {
        connected((client, server) -> {
            Helper writer =
                    start(() -> client.getOutputStream().write(new byte[FLOOD])).waiting();
            server.close();
            assertThat(writer.outcome()).isInstanceOf(SocketException.class);
        });
    }

    @Test
    void aRefusedConnectClosesItsSocket() throws Exception {
        run(() -> {
            // A bound socket keeps the port from everyone else, and takes no connection.
            try (Socket deaf = newSocket()) {
                deaf.bind(anyPort());
                Socket client = newSocket();
                assertThatThrownBy(() -> client.connect(deaf.getLocalSocketAddress()))
                        .isInstanceOf(ConnectException.class)
                        .hasMessageContaining("Connection refused");
                assertThat(client.isClosed()).isTrue();
            }
        });
    }

    @Test
    void aPortInUseIsRefused() throws Exception {
        run(() -> {
            try (ServerSocket first = listen();
                    ServerSocket second = newServerSocket()) {
                assertThatThrownBy(() -> second.bind(addressOf(first))).isInstanceOf(BindException.class);
                assertThat(second.isBound()).isFalse();
                second.bind(anyPort());
                assertThat(second.getLocalPort()).isNotEqualTo(first.getLocalPort());
            }
        });
    }

    @Test
    void connectionsWaitInOrderToBeAccepted() throws Exception {
        run(() -> {
            var clients = new ArrayList<Socket>();
            try (ServerSocket listener = listen()) {
                for (int i = 0; i < 5; i++) clients.add(connect(listener));
                for (Socket client : clients) {
                    try (var pair = new Pair(client, listener.accept())) {
                        assertThat(pair.server().getRemoteSocketAddress()).isEqualTo(client.getLocalSocketAddress());
                        assertThat(pair.server().getLocalSocketAddress()).isEqualTo(client.getRemoteSocketAddress());
                        assertThat(client.getPort()).isEqualTo(listener.getLocalPort());
                    }
                }
            }
        });
    }

    @Test
    void aSocketConnectsFromThePortThatItWasBoundTo() throws Exception {
        run(() -> {
            try (ServerSocket listener = listen();
                    Socket client = newSocket()) {
                client.bind(anyPort());
                int port = client.getLocalPort();
                client.connect(addressOf(listener), 30_000);
                try (Socket server = listener.accept()) {
                    assertThat(server.getPort()).isEqualTo(port).isPositive();
                }
                assertThatThrownBy(() -> client.connect(addressOf(listener))).hasMessage("Already connected");
            }
        });
    }

    @Test
    void anUnconnectedSocketHasNoStreams() throws Exception {
        run(() -> {
            try (Socket socket = newSocket();
                    ServerSocket listener = newServerSocket()) {
                assertThatThrownBy(socket::getInputStream).hasMessage("Socket is not connected");
                assertThatThrownBy(socket::getOutputStream).hasMessage("Socket is not connected");
                assertThatThrownBy(listener::accept).hasMessage("Socket is not bound yet");
                assertThat(socket.getRemoteSocketAddress()).isNull();
                assertThat(socket.getLocalPort()).isEqualTo(-1);
                assertThat(socket.getChannel()).isNull();
            }
        });
    }

    @Test
    void optionsKeepTheirValuesUnderBothNames() throws Exception {
        run(() -> {
            try (Socket socket = newSocket()) {
                assertThat(socket.getTcpNoDelay()).isFalse();
                assertThat(socket.getSoLinger()).isEqualTo(-1);
                socket.setOption(TCP_NODELAY, true);
                socket.setKeepAlive(true);
                socket.setSoLinger(true, 7);
                socket.setReuseAddress(true);
                socket.setOOBInline(true);
                socket.setReceiveBufferSize(8192);

                assertThat(socket.getTcpNoDelay()).isTrue();
                assertThat(socket.getOption(SO_KEEPALIVE)).isTrue();
                assertThat(socket.getOption(SO_LINGER)).isEqualTo(7);
                assertThat(socket.getReuseAddress()).isTrue();
                assertThat(socket.getOOBInline()).isTrue();
                assertThat(socket.getOption(SO_RCVBUF)).isEqualTo(socket.getReceiveBufferSize());
                assertThat(socket.supportedOptions()).contains(TCP_NODELAY, SO_KEEPALIVE, SO_LINGER, SO_RCVBUF);
                socket.setSoLinger(false, 0);
                assertThat(socket.getSoLinger()).isEqualTo(-1);
            }
        });
    }

    @Test
    void badOptionsAreRefused() throws Exception {
        run(() -> {
            try (Socket socket = newSocket()) {
                assertThatThrownBy(() -> socket.setOption(StandardSocketOptions.IP_MULTICAST_TTL, 1))
                        .isInstanceOf(UnsupportedOperationException.class);
                assertThatThrownBy(() -> socket.setOption(TCP_NODELAY, null))
                        .isInstanceOf(IllegalArgumentException.class);
                assertThatThrownBy(() -> socket.setSoTimeout(-1)).isInstanceOf(IllegalArgumentException.class);
            }
        });
    }

    @Test
    void urgentDataArrivesInLineIfAskedFor() throws Exception {
        connected((client, server) -> {
            server.setOOBInline(true);
            send(client, "a");
            client.sendUrgentData('!');
            send(client, "b");
            assertThat(receive(server, 3)).isEqualTo("a!b");
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.3", "TLSv1.2"})
    void tlsCarriesAFloodOneWayWhileAReaderWaitsTheOther(String protocol) throws Exception {
        byte[] sent = noise(FLOOD);
        secured(protocol, (client, server) -> {
            Helper reader = start(() -> assertThat(receive(client, 100)).isEqualTo("thanks"));
            Helper writer = start(() -> client.getOutputStream().write(sent)).waiting();

            assertThat(Arrays.mismatch(server.getInputStream().readNBytes(FLOOD), sent))
                    .isEqualTo(-1);
            writer.succeeds();
            send(server, "thanks");
            server.close();
            reader.succeeds();
        });
    }

    @Test
    void twoTlsWritersBreakNoRecord() throws Exception {
        byte[] ones = new byte[FLOOD];
        Arrays.fill(ones, (byte) 1);
        secured("TLSv1.3", (client, server) -> {
            Helper first = start(() -> client.getOutputStream().write(ones)).waiting();
            Helper second = start(() -> client.getOutputStream().write(new byte[10_000]));

            byte[] all = server.getInputStream().readNBytes(FLOOD + 10_000);
            int sum = 0;
            for (byte each : all) sum += each;
            assertThat(all.length).isEqualTo(FLOOD + 10_000);
            assertThat(sum).isEqualTo(FLOOD);
            first.succeeds();
            second.succeeds();
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"TLSv1.3", "TLSv1.2"})
    void closingTlsFromElsewhereEndsItsReaderAndTheSocketUnderIt(String protocol) throws Exception {
        connected((plainClient, plainServer) -> {
            SSLSocket client = TestTls.client(plainClient, protocol);
            SSLSocket server = TestTls.server(plainServer);
            Helper accepting = start(server::startHandshake);
            client.startHandshake();
            accepting.succeeds();
            Helper reader = start(() -> receive(server, 100)).waiting();
            send(client, "on its way");
            server.close();

            // Whether it gets the bytes, the end or an exception is a race with any socket.
            if (reader.outcome() instanceof Throwable thrown) assertThat(thrown).isInstanceOf(IOException.class);
            assertThat(plainServer.isClosed()).isTrue();
        });
    }
}
