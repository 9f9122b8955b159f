package dev.weft.net;

import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.chan.Select.selectWithin;
import static dev.weft.net.Sockets.addressOf;
import static dev.weft.net.Sockets.noise;
import static dev.weft.net.Sockets.receive;
import static dev.weft.net.Sockets.reset;
import static dev.weft.net.Sockets.send;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.chan.Case;
import dev.weft.chan.Signal;
import dev.weft.net.Sockets.Pair;
import dev.weft.scope.Context;
import dev.weft.scope.ContextException;
import dev.weft.spi.CancelScope;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.Test;

/** What {@link Net}'s sockets promise beyond the JDK's, on any network: cancellation, and select cases. */
abstract class NetContract extends SocketContract {
    @Override
    Socket newSocket() throws IOException {
        return new NetSocket(Network.ofCaller(), false);
    }

    @Override
    ServerSocket newServerSocket() {
        return new NetServerSocket(Network.ofCaller(), false);
    }

    @Test
    void aCancelledReadLeavesTheConnectionUsable() throws Exception {
        connected((client, server) -> {
            Helper reader = start(() -> receive(server, 1)).waiting().cancel();
            assertThat(reader.outcome())
                    .isInstanceOf(CancellationException.class)
                    .hasMessageContaining("in read on Socket")
                    .hasMessageContaining(":" + client.getLocalPort());

            send(client, "still here");
            assertThat(receive(server, 10)).isEqualTo("still here");
        });
    }

    @Test
    void aReadThatIsCancelledAsItsByteArrivesNeverLosesIt() throws Exception {
        connected((client, server) -> {
            for (int round = 0; round < 50; round++) {
                int[] got = {-1};
                Helper reader =
                        start(() -> got[0] = server.getInputStream().read()).waiting();
                client.getOutputStream().write(round);
                if (reader.cancel().outcome() != null)
                    got[0] = server.getInputStream().read();
                assertThat(got[0]).isEqualTo(round);
            }
        });
    }

    @Test
    void cancelledCodeTakesAndSendsNothingButCanClose() throws Exception {
        connected((client, server) -> {
            send(client, "kept");
            try (CancelScope scope = CancelScope.open()) {
                scope.cancel();
                assertThatThrownBy(() -> receive(server, 1)).isInstanceOf(CancellationException.class);
                assertThatThrownBy(() -> send(client, "dropped"))
                        .isInstanceOfSatisfying(
                                WriteCancelledException.class,
                                e -> assertThat(e.bytesWritten()).isZero());
                client.close();
            }
            assertThat(receive(server, 100)).isEqualTo("kept");
        });
    }

    @Test
    void aContextsDeadlineEndsARead() throws Exception {
        connected((client, server) -> {
            try (var limit = Context.background().withTimeout(ofMillis(5))) {
                assertThatThrownBy(() -> limit.run(() -> receive(server, 1))).isInstanceOf(ContextException.class);
            }
            send(client, "x");
            assertThat(receive(server, 1)).isEqualTo("x");
        });
    }

    @Test
    void aCancelledWriteSaysHowMuchWentOutAndTheRestCanFollow() throws Exception {
        byte[] sent = noise(FLOOD);
        connected((client, server) -> {
            Throwable thrown = start(() -> client.getOutputStream().write(sent))
                    .waiting()
                    .cancel()
                    .outcome();
            int written = ((WriteCancelledException) thrown).bytesWritten();
            assertThat(written).isStrictlyBetween(0, FLOOD);
            assertThat(thrown).hasMessageEndingWith("after " + written + " of " + FLOOD + " bytes");

            Helper rest = start(() -> client.getOutputStream().write(sent, written, FLOOD - written));
            assertThat(Arrays.mismatch(server.getInputStream().readNBytes(FLOOD), sent))
                    .isEqualTo(-1);
            rest.succeeds();
        });
    }

    @Test
    void aCancelledReaderInTheLineHoldsUpNobody() throws Exception {
        connected((client, server) -> {
            Helper first = start(() -> receive(server, 1)).waiting();
            Helper second = start(() -> receive(server, 1)).waiting();
            Helper third =
                    start(() -> assertThat(receive(server, 1)).isEqualTo("x")).waiting();
            assertThat(second.cancel().outcome()).isInstanceOf(CancellationException.class);
            assertThat(first.cancel().outcome()).isInstanceOf(CancellationException.class);
            send(client, "x");
            third.succeeds();
        });
    }

    @Test
    void aCancelledAcceptLeavesTheListenerUsable() throws Exception {
        run(() -> {
            try (ServerSocket listener = Net.listen(anyPort())) {
                assertThat(start(listener::accept).waiting().cancel().outcome())
                        .isInstanceOf(CancellationException.class);
                try (var pair = new Pair(Net.connect(addressOf(listener)), listener.accept())) {
                    assertThat(pair.server().getPort()).isEqualTo(pair.client().getLocalPort());
                }
            }
        });
    }

    @Test
    void aCancelledConnectClosesItsSocket() throws Exception {
        run(() -> {
            try (ServerSocket listener = listen();
                    CancelScope scope = CancelScope.open()) {
                Socket client = newSocket();
                scope.cancel();
                assertThatThrownBy(() -> client.connect(addressOf(listener))).isInstanceOf(CancellationException.class);
                assertThat(client.isClosed()).isTrue();
            }
        });
    }

    @Test
    void aLibraryHearsOfACancellationAsAnIoException() throws Exception {
        run(() -> {
            InetSocketAddress any = anyPort();
            try (ServerSocket listener = Net.serverSocketFactory().createServerSocket(0, 1, any.getAddress());
                    Socket client = Net.socketFactory().createSocket(any.getAddress(), listener.getLocalPort());
                    Socket server = listener.accept()) {
                assertThat(start(() -> receive(server, 1)).waiting().cancel().outcome())
                        .isExactlyInstanceOf(InterruptedIOException.class)
                        .hasCauseInstanceOf(CancellationException.class);

                client.setSendBufferSize(4096);
                Helper writer = start(() -> client.getOutputStream().write(new byte[8 * FLOOD]));
                var cut = (InterruptedIOException) writer.waiting().cancel().outcome();
                client.shutdownOutput();
                assertThat(server.getInputStream().readAllBytes().length)
                        .isEqualTo(cut.bytesTransferred)
                        .isPositive();
            }
        });
    }

    @Test
    void aCancelledTlsReadLeavesTheSessionUsable() throws Exception {
        secured("TLSv1.3", (client, server) -> {
            for (int round = 0; round < 2; round++) {
                assertThat(start(() -> receive(server, 1)).waiting().cancel().outcome())
                        .isExactlyInstanceOf(SocketTimeoutException.class)
                        .hasCauseInstanceOf(CancellationException.class);
            }
            send(client, "secret");
            assertThat(receive(server, 6)).isEqualTo("secret");
        });
    }

    @Test
    void aCancelEndsATlsReaderThatRetriesAfterEveryTimeout() throws Exception {
        secured("TLSv1.3", (client, server) -> {
            Helper reader = start(() -> {
                while (true) {
                    try {
                        receive(server, 1);
                    } catch (SocketTimeoutException _) {
                        // As a driver does that polls with a timeout.
                    }
                }
            });
            assertThat(reader.waiting().cancel().outcome())
                    .isInstanceOf(IOException.class)
                    .hasRootCauseInstanceOf(CancellationException.class);
        });
    }

    @Test
    void aCancelledTlsWriteRefusesFurtherWrites() throws Exception {
        secured("TLSv1.3", (client, server) -> {
            Helper writer = start(() -> client.getOutputStream().write(new byte[FLOOD]));
            assertThat(writer.waiting().cancel().outcome()).isExactlyInstanceOf(InterruptedIOException.class);
            assertThatThrownBy(() -> send(client, "more")).isInstanceOf(SocketException.class);
        });
    }

    @Test
    void cancelledCodeClosesTlsThatHasUnreadBytes() throws Exception {
        connected((plainClient, plainServer) -> {
            SSLSocket client = TestTls.client(plainClient, "TLSv1.2");
            SSLSocket server = TestTls.server(plainServer);
            Helper accepting = start(server::startHandshake);
            client.startHandshake();
            accepting.succeeds();
            send(client, "unread");
            select(Net.readable(plainServer));

            try (CancelScope scope = CancelScope.open()) {
                scope.cancel();
                server.close();
            }
            assertThat(plainServer.isClosed()).isTrue();
        });
    }

    @Test
    void aSelectWaitsForBytesAndTakesNone() throws Exception {
        connected((client, server) -> {
            Case readable = Net.readable(server);
            assertThat(selectNow(readable)).isEqualTo(NONE);
            assertThat(selectWithin(ofMillis(2), readable)).isEqualTo(NONE);
            Helper selector = start(() -> assertThat(select(new Signal().awaiting(), readable))
                            .isEqualTo(1))
                    .waiting();
            send(client, "x");

            selector.succeeds();
            assertThat(selectNow(readable)).isZero();
            assertThat(receive(server, 1)).isEqualTo("x");
            assertThat(selectNow(readable)).isEqualTo(NONE);
        });
    }

    @Test
    void aSelectSeesWhatAWaitingReaderLeaves() throws Exception {
        connected((client, server) -> {
            Helper reader = start(() -> receive(server, 1)).waiting();
            Helper selector = start(() -> select(Net.readable(server))).waiting();
            send(client, "ab");

            reader.succeeds();
            selector.succeeds();
            assertThat(receive(server, 1)).isEqualTo("b");
        });
    }

    @Test
    void theEndAResetAndACloseEachMakeASocketReadable() throws Exception {
        connected((client, server) -> {
            Helper selector = start(() -> select(Net.readable(server))).waiting();
            client.shutdownOutput();
            selector.succeeds();
            assertThat(server.getInputStream().read()).isEqualTo(-1);

            selector = start(() -> select(Net.readable(client))).waiting();
            client.close();
            selector.succeeds();
        });
        connected((client, server) -> {
            Helper selector = start(() -> select(Net.readable(server))).waiting();
            reset(client);
            selector.succeeds();
            assertThatThrownBy(() -> receive(server, 1)).hasMessage("Connection reset");
        });
    }

    @Test
    void aFullSocketIsWritableOnceItsPeerReads() throws Exception {
        connected((client, server) -> {
            Case writable = Net.writable(client);
            send(client, "x");
            assertThat(selectNow(writable)).isZero();
            int filled = 1;
            // Bytes still on their way to the peer's buffer make room again for a while.
            do {
                Helper writer = start(() -> client.getOutputStream().write(new byte[FLOOD]));
                filled += ((WriteCancelledException) writer.waiting().cancel().outcome()).bytesWritten();
            } while (selectWithin(ofMillis(5), writable) != NONE);

            server.getInputStream().skipNBytes(filled);
            assertThat(select(writable)).isZero();
        });
    }

    @Test
    void aSelectWaitsForAConnectionAndLeavesItToAccept() throws Exception {
        run(() -> {
            try (ServerSocket listener = listen()) {
                Case acceptable = Net.acceptable(listener);
                assertThat(selectNow(acceptable)).isEqualTo(NONE);
                Helper selector = start(() -> select(acceptable)).waiting();
                try (Socket client = connect(listener)) {
                    selector.succeeds();
                    assertThat(selectNow(acceptable)).isZero();
                    try (Socket server = listener.accept()) {
                        assertThat(server.getPort()).isEqualTo(client.getLocalPort());
                    }
                    assertThat(selectNow(acceptable)).isEqualTo(NONE);
                }
            }
        });
    }

    @Test
    void aSocketThatCannotBeACaseIsRefusedWithTheFix() throws Exception {
        run(() -> {
            try (Socket foreign = new Socket();
                    Socket unconnected = newSocket();
                    ServerSocket unbound = newServerSocket()) {
                assertThatThrownBy(() -> Net.readable(foreign)).hasMessageContaining("only a plain socket from Net");
                assertThatThrownBy(() -> Net.writable(unconnected)).hasMessageContaining("connect it first");
                assertThatThrownBy(() -> Net.acceptable(unbound)).hasMessageContaining("bind it first");
            }
        });
    }
}
