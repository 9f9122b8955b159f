package dev.weft.test;

import static dev.weft.Weft.abandonable;
import static dev.weft.Weft.blocking;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.JdkThreadsTest.unchecked;
import static dev.weft.test.Peers.PORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.net.Net;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.UnknownHostException;
import java.net.spi.InetAddressResolver;
import java.net.spi.InetAddressResolverProvider;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NetworkIsolationTest {
    private static final String UNDER_EVERY_REAL_SOCKET = "sun.nio.ch.SocketDispatcher";

    /** Takes the place of the system's resolver in the forked JVM, and tells of each question. */
    public static final class Telltale extends InetAddressResolverProvider implements InetAddressResolver {
        public Telltale() {}

        @Override
        public InetAddressResolver get(Configuration configuration) {
            return this;
        }

        @Override
        public String name() {
            return "telltale";
        }

        @Override
        public Stream<InetAddress> lookupByName(String host, LookupPolicy policy) throws UnknownHostException {
            System.out.println("asked for " + host);
            throw new UnknownHostException(host);
        }

        @Override
        public String lookupByAddress(byte[] address) throws UnknownHostException {
            System.out.println("asked for a name");
            throw new UnknownHostException();
        }
    }

    /** Shows that a real look-up and a real socket would be noticed. */
    static final class Control {
        static void run() throws IOException {
            assertThatThrownBy(() -> Net.connect("control.invalid", PORT)).isInstanceOf(UnknownHostException.class);
            Net.listen("127.0.0.1", 0).close();
        }
    }

    static final class Program {
        public static void main(String[] args) throws IOException {
            options().jdkThreads().allowLeftovers().runs(2).explore(() -> {
                Peers.echoHost("db");
                useEveryWayIn();
                blocking(Program::useEveryWayIn);
                abandonable(Program::useEveryWayIn);
                Thread.startVirtualThread(unchecked(Program::useEveryWayIn)).join();
                Thread.ofPlatform().start(unchecked(Program::useEveryWayIn)).join();
                CompletableFuture.runAsync(unchecked(Program::useEveryWayIn)).join();
            });
            System.out.println("simulated");
            Control.run();
        }

        private static void useEveryWayIn() throws IOException {
            Socket unconnected = Net.socketFactory().createSocket();
            unconnected.connect(InetSocketAddress.createUnresolved("db", PORT));
            try (ServerSocket listener = Net.serverSocketFactory().createServerSocket(0)) {
                for (Socket socket : List.of(
                        unconnected,
                        Net.connect("db", PORT),
                        Net.connect("127.0.0.1", listener.getLocalPort()),
                        Net.connect((InetSocketAddress) listener.getLocalSocketAddress()),
                        listener.accept(),
                        Net.socketFactory().createSocket("db", PORT),
                        Net.socketFactory().createSocket("db", PORT, null, 0))) {
                    assertThat(socket.getInetAddress().getHostName()).isIn("db", "localhost");
                    assertThat(socket.getLocalAddress().getHostName()).isIn("main", "localhost");
                    assertThat(socket.toString()).contains("port=");
                }
            }
            assertThatThrownBy(() -> Net.connect("unknown.invalid", PORT)).isInstanceOf(UnknownHostException.class);
        }
    }

    @Test
    void aThreadThatEscapesIsRefusedASocket() {
        var failure = Programs.failureOf(
                options(),
                () -> Thread.ofPlatform()
                        .start(unchecked(() -> Net.listen("127.0.0.1", 0).close()))
                        .join());

        assertThat(failure).hasMessageContainingAll("neither the simulated network nor the real one", "jdkThreads()");
    }

    @OnEveryBackend
    void aSchedulerThatEscapesIsRefusedASocket(Backend backend) {
        var failure = Programs.failureOf(options(), () -> {
            try (var scheduler = Scheduler.builder().backend(backend).start()) {
                scheduler.go(() -> Net.listen("127.0.0.1", 0).close());
            }
        });

        assertThat(failure).hasMessageContaining("neither the simulated network nor the real one");
    }

    @Test
    void aSimulationAsksNoResolverAndOpensNoSocket(@TempDir Path directory) throws IOException {
        Path services = Files.createDirectories(directory.resolve("META-INF/services"));
        Files.writeString(services.resolve(InetAddressResolverProvider.class.getName()), Telltale.class.getName());

        var result = ForkedJvm.of(Program.class)
                .withAgent()
                .flags("-cp", System.getProperty("java.class.path") + File.pathSeparator + directory)
                .flags("-Xlog:class+load:file=classes.txt")
                .directory(directory)
                .run();

        assertThat(result.stdout().lines())
                .as(result.stderr())
                .containsExactly("simulated", "asked for control.invalid");
        assertThat(Files.readAllLines(directory.resolve("classes.txt")))
                .map(line -> line.replaceAll(".*\\] | source: .*", ""))
                .filteredOn(name -> name.equals(Control.class.getName()) || name.equals(UNDER_EVERY_REAL_SOCKET))
                .containsExactly(Control.class.getName(), UNDER_EVERY_REAL_SOCKET);
    }
}
