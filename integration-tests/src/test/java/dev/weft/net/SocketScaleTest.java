package dev.weft.net;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.yieldNow;
import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static dev.weft.net.Sockets.ANY_PORT;
import static dev.weft.net.Sockets.addressOf;
import static dev.weft.net.Sockets.pair;
import static dev.weft.net.Sockets.receive;
import static dev.weft.net.Sockets.send;
import static dev.weft.testing.Runs.awaitParked;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.ValueBody;
import dev.weft.chan.Signal;
import dev.weft.internal.task.TaskState;
import dev.weft.net.Sockets.Pair;
import dev.weft.scope.Group;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnCarrierBackends;
import dev.weft.testing.OnEveryBackend;
import dev.weft.testing.Runs;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Descriptors and memory. The full sizes need {@code -Dweft.test.fullSize=true}. */
@EnabledOnOs(OS.LINUX)
@Timeout(value = 6, unit = TimeUnit.MINUTES)
class SocketScaleTest {
    private static final boolean FULL_SIZE = Boolean.getBoolean("weft.test.fullSize");
    private static final int BATCH = 50;

    /** Returns what the open descriptors of one kind lead to. A socket's name is unique. */
    private static List<String> descriptors(String kind) throws IOException {
        var found = new ArrayList<String>();
        try (var all = Files.newDirectoryStream(Path.of("/proc/self/fd"))) {
            for (Path each : all) {
                try {
                    String target = Files.readSymbolicLink(each).toString();
                    if (target.contains(kind)) found.add(target);
                } catch (NoSuchFileException _) {
                    // It was closed meanwhile.
                }
            }
        }
        return found;
    }

    @OnEveryBackend
    void noDescriptorIsLeftWhenCancelsRaceWithConnections(Backend backend) throws IOException {
        pair().close(); // the JDK keeps a socket of its own from the first use on
        List<String> before = descriptors("socket:");
        var connected = new AtomicInteger();
        var cut = new AtomicInteger();
        var random = new Random(1);
        try (Scheduler outsider = Scheduler.builder().backend(Backend.VIRTUAL).start()) {
            Runs.run(backend, () -> {
                for (int goal = 400; goal <= (FULL_SIZE ? 100_000 : 400); goal += 400) {
                    while (connected.get() < goal) race(random, outsider, connected, cut);
                    assertThat(descriptors("socket:")).isSubsetOf(before);
                }
            });
        }
        assertThat(cut.get()).as("exchanges that a cancel cut short").isPositive();
    }

    /** Clients and handlers are cancelled at any step, by a task beside them or by one of another scheduler. */
    private static void race(Random random, Scheduler outsider, AtomicInteger connected, AtomicInteger cut)
            throws IOException {
        try (ServerSocket listener = Net.listen(ANY_PORT)) {
            Group.<IOException>run(group -> {
                group.go(() -> serve(listener));
                var clients = new ArrayList<Task>();
                for (int i = 0; i < BATCH; i++) {
                    Task client = group.go(() -> call(listener, connected, cut));
                    clients.add(client);
                    for (int turns = random.nextInt(4); turns > 0; turns--) yieldNow();
                    switch (random.nextInt(3)) {
                        case 0 -> client.cancel();
                        case 1 -> outsider.go(client::cancel);
                        default -> {}
                    }
                }
                clients.subList(0, random.nextInt(BATCH)).forEach(Task::join);
                group.cancel();
            });
        }
    }

    private static void serve(ServerSocket listener) throws IOException {
        Group.<IOException>run(handlers -> {
            for (int count = 0; ; count++) {
                if (count % 2 == 0) select(Net.acceptable(listener));
                Socket socket = listener.accept();
                handlers.go(() -> {
                    try (socket) {
                        for (String got = receive(socket, 1); !got.isEmpty(); got = receive(socket, 1))
                            send(socket, got);
                    } catch (SocketException _) {
                        // The client has reset the connection.
                    }
                });
            }
        });
    }

    private static void call(ServerSocket listener, AtomicInteger connected, AtomicInteger cut) throws IOException {
        try (Socket socket = Net.connect(addressOf(listener))) {
            connected.incrementAndGet();
            cut.incrementAndGet();
            socket.setSoLinger(true, 0); // or the closed connections would use up the ports
            send(socket, "x");
            if (receive(socket, 1).equals("x")) cut.decrementAndGet();
        } catch (SocketException _) {
            // The handler was cancelled first.
        }
    }

    @Test
    void aSelectorIsOpenedAtTheFirstWaitAndClosedWhenNobodyNeedsIt() {
        var result = ForkedJvm.of(Selectors.class).withWeftFlags().run();
        assertThat(result.stdout()).as(result.stderr()).isEqualToIgnoringNewLines("0 1 0, and the shared one: 1 0");
    }

    static final class Selectors {
        public static void main(String[] args) throws Exception {
            try (Pair pair = pair()) {
                pair.server().setSoTimeout(1);
                Runs.run(Backend.CONTINUATION, () -> {
                    System.out.print(count() + " ");
                    assertThatThrownBy(() -> receive(pair.server(), 1)).hasMessage("Read timed out");
                    System.out.print(count() + " ");
                });
                awaitNone();
                System.out.print(count() + ", and the shared one: ");
                assertThatThrownBy(() -> receive(pair.server(), 1)).hasMessage("Read timed out");
                System.out.print(count() + " ");
            }
            awaitNone();
            System.out.println(count());
        }

        private static int count() throws IOException {
            return descriptors("eventpoll").size();
        }

        /** Hangs, and so fails the test, if one stays. */
        private static void awaitNone() throws IOException {
            while (count() > 0) sleep(ofMillis(10));
        }
    }

    @Test
    void aSocketThatWasDroppedOpenIsClosedOnceItIsCollected() throws IOException {
        try (ServerSocket listener = Net.listen(ANY_PORT);
                Socket client = Net.connect(addressOf(listener))) {
            assertThat(listener.accept().isConnected()).isTrue();
            while (selectNow(Net.readable(client)) == NONE) {
                System.gc();
                Net.listen(ANY_PORT).close();
            }
            assertThat(client.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void aProcessOutOfDescriptorsFailsOnlyTheTaskThatNeedsOne() {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        var limited = new ProcessBuilder(
                "sh",
                "-c",
                "ulimit -n 256 && exec \"$@\"",
                "sh",
                java,
                "-XX:TieredStopAtLevel=1",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Exhaustion.class.getName());
        limited.environment().put("LC_ALL", "C");
        try (var running = ForkedJvm.start(limited, Duration.ofSeconds(50))) {
            ForkedJvm.Result result = running.await();
            assertThat(result.stdout().lines())
                    .as(result.stderr())
                    .hasSize(3 * Backend.values().length)
                    .allMatch(line -> line.equals("java.net.SocketException: Too many open files"));
            assertThat(result.status()).as(result.stderr()).isZero();
        }
    }

    static final class Exhaustion {
        public static void main(String[] args) throws IOException {
            for (Backend backend : Backend.values()) {
                // Loading a class from a folder takes a descriptor too, so everything runs once with room to spare.
                Runs.run(backend, () -> exhaust(0));
                Runs.run(backend, () -> exhaust(Integer.MAX_VALUE));
            }
        }

        private static void exhaust(int most) throws IOException {
            try (Pair old = pair();
                    ServerSocket listener = Net.listen(ANY_PORT);
                    Socket queued = Net.connect(addressOf(listener))) {
                Task echo = go(() -> send(old.server(), receive(old.server(), 1)));
                awaitParked(echo);
                var files = new ArrayList<Closeable>();
                try {
                    while (files.size() < most) files.add(new FileInputStream("/dev/null"));
                } catch (FileNotFoundException _) {
                    // None is left.
                }
                attempt(() -> Net.connect(addressOf(listener)));
                attempt(() -> Net.listen(ANY_PORT));
                attempt(listener::accept);
                send(old.client(), "x");
                String echoed = receive(old.client(), 1);
                for (Closeable file : files) file.close();

                assertThat(echoed).isEqualTo("x");
                if (most == 0) return;
                try (Socket accepted = listener.accept()) {
                    assertThat(accepted.getPort()).isEqualTo(queued.getLocalPort());
                }
            }
        }

        private static void attempt(ValueBody<Closeable, IOException> opening) {
            try {
                opening.call().close();
            } catch (IOException e) {
                System.out.println(e);
            }
        }
    }

    @OnCarrierBackends
    void idleConnectionsUseNoProcessorAndUnderTwoKilobytesEach(Backend backend) {
        var result = ForkedJvm.of(Idle.class)
                .withWeftFlags()
                .args(backend.name(), FULL_SIZE ? "10000" : "500")
                .run();
        assertThat(result.status()).as(result.stderr()).isZero();
        System.out.print(result.stdout());
    }

    /** The peers are connections that nobody accepts, which take neither heap nor descriptors. */
    static final class Idle {
        private static final int PER_LISTENER = 100;
        private static final Duration IDLE_TIME = ofMillis(250);

        public static void main(String[] args) throws Exception {
            liveHeap(); // the first call loads classes
            int count = Integer.parseInt(args[1]);
            Runs.run(Backend.valueOf(args[0]), () -> {
                var listeners = new ArrayList<ServerSocket>();
                while (listeners.size() * PER_LISTENER <= count) listeners.add(Net.listen(ANY_PORT));
                awaitParked(go(() -> Net.connect(addressOf(listeners.getLast()))
                        .getInputStream()
                        .read()));
                var connect = new Signal();
                var tasks = new Task[count];
                for (int i = 0; i < count; i++) {
                    ServerSocket listener = listeners.get(i / PER_LISTENER);
                    tasks[i] = go(() -> {
                        connect.await();
                        try (Socket socket = Net.connect(addressOf(listener))) {
                            socket.getInputStream().read();
                        }
                    });
                }
                awaitParked(tasks);
                long tasksAlone = liveHeap();
                connect.fire();
                awaitParked(tasks);
                long each = (liveHeap() - tasksAlone) / count;

                sleep(ofMillis(2)); // the first poll hands the new sockets to the system
                long carrier =
                        TaskState.of(Task.current()).core().dispatcher.carrier.threadId();
                long began = ManagementFactory.getThreadMXBean().getThreadCpuTime(carrier);
                sleep(IDLE_TIME);
                long used = ManagementFactory.getThreadMXBean().getThreadCpuTime(carrier) - began;

                System.out.println(count + " idle connections on " + args[0] + ": " + each + " bytes each, and "
                        + used / 1000 + " us of CPU in " + IDLE_TIME.toMillis() + " ms");
                assertThat(each).isStrictlyBetween(0L, 2048L);
                // A loop that spun would use a large part of the time. Going to sleep once costs a little.
                assertThat(Duration.ofNanos(used)).isLessThan(IDLE_TIME.dividedBy(5));
                assertThat(listeners).noneMatch(ServerSocket::isClosed); // also keeps them alive until here
            });
        }

        /** A task's stack is left out: its size depends on how far the JVM had got with compiling when it parked. */
        private static long liveHeap() throws JMException {
            var histogram = (String) ManagementFactory.getPlatformMBeanServer()
                    .invoke(
                            new ObjectName("com.sun.management:type=DiagnosticCommand"),
                            "gcClassHistogram",
                            new Object[] {new String[0]},
                            new String[] {String[].class.getName()});
            return histogram
                    .lines()
                    .map(line -> line.strip().split(" +"))
                    .filter(row -> row[0].endsWith(":") && !row[3].matches(".*(StackChunk|Filler).*"))
                    .mapToLong(row -> Long.parseLong(row[2]))
                    .sum();
        }
    }
}
