package dev.weft.net;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.chan.Signal;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.Runs;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.net.spi.InetAddressResolver;
import java.net.spi.InetAddressResolverProvider;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A JVM has one resolver, so these run in a JVM whose resolver is the test's own and asks nobody. */
class NameLookUpTest {
    @Test
    void aSlowLookUpParksOnlyItsTaskAndEndsOnACancelATimeoutOrAClose(@TempDir Path folder) throws IOException {
        Path services = Files.createDirectories(folder.resolve("META-INF/services"));
        Files.writeString(services.resolve(InetAddressResolverProvider.class.getName()), Resolver.class.getName());
        var result = ForkedJvm.of(LookUps.class)
                .withWeftFlags()
                .flags("-Djava.net.preferIPv4Stack=true")
                .flags("-cp", folder + File.pathSeparator + System.getProperty("java.class.path"))
                .run();

        assertThat(result.stderr()).isEmpty();
        assertThat(result.stdout().lines()).hasSize(Backend.values().length);
    }

    /** A name that begins with "slow" is answered when the test says so, one with "stuck" never, and any other is unknown. */
    public static final class Resolver extends InetAddressResolverProvider implements InetAddressResolver {
        static final Semaphore ANSWERS = new Semaphore(0);

        @Override
        public InetAddressResolver get(Configuration configuration) {
            return this;
        }

        @Override
        public String name() {
            return "test";
        }

        @Override
        public Stream<InetAddress> lookupByName(String host, LookupPolicy policy) throws UnknownHostException {
            if (host.startsWith("slow")) ANSWERS.acquireUninterruptibly();
            else if (host.startsWith("stuck")) new Semaphore(0).acquireUninterruptibly();
            else throw new UnknownHostException(host + ": no such name");
            return Stream.of(InetAddress.getByAddress(host, new byte[] {127, 0, 0, 1}));
        }

        @Override
        public String lookupByAddress(byte[] address) {
            throw new AssertionError("a reverse look-up");
        }
    }

    static final class LookUps {
        public static void main(String[] args) throws IOException {
            for (Backend backend : Backend.values()) {
                Runs.run(backend, () -> {
                    try (ServerSocket listener = Net.listen("127.0.0.1", 0)) {
                        lookUp(backend + ".test", listener);
                    }
                });
                System.out.println(backend);
            }
        }

        private static void lookUp(String domain, ServerSocket listener) throws IOException {
            int port = listener.getLocalPort();
            var connected = new Signal();
            awaitParked(go(() -> {
                try (Socket socket = Net.connect("slow." + domain, port)) {
                    assertThat(socket.getInetAddress().getHostName()).isEqualTo("slow." + domain);
                    connected.fire();
                }
            }));
            Resolver.ANSWERS.release();
            connected.await();

            assertThatThrownBy(() -> Net.socketFactory().createSocket("unknown." + domain, port))
                    .isInstanceOf(UnknownHostException.class)
                    .hasMessage("unknown." + domain + ": no such name");

            // A literal is not looked up. This JVM has no IPv6, which a client that tries each address must hear of.
            assertThatThrownBy(() -> Net.connect("[::1]", port))
                    .isInstanceOf(SocketException.class)
                    .hasMessage("Protocol family unavailable");

            var stuck = InetSocketAddress.createUnresolved("stuck." + domain, port);
            Task cancelled =
                    go(() -> assertThatThrownBy(() -> Net.connect(stuck)).isInstanceOf(CancellationException.class));
            awaitParked(cancelled);
            cancelled.cancel();
            cancelled.join();

            assertThatThrownBy(() -> Net.socketFactory().createSocket().connect(stuck, 5))
                    .isInstanceOf(SocketTimeoutException.class);

            Socket socket = Net.socketFactory().createSocket();
            Task closed = go(() -> SocketContract.assertClosedHere(catchThrowable(() -> socket.connect(stuck))));
            awaitParked(closed);
            socket.close();
            closed.join();
        }
    }
}
