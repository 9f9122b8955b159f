package dev.weft.test;

import static dev.weft.Weft.abandonable;
import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.Weft.uncancellable;
import static dev.weft.test.Explorer.options;
import static dev.weft.test.JdkThreadsTest.unchecked;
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
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.chan.Timer;
import dev.weft.net.Net;
import dev.weft.net.SimulatedHost;
import dev.weft.scope.Group;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class HostCrashTest {
    @Test
    void aPeerMeetsSilenceAndAfterTheRestartAReset() {
        explore(() -> {
            SimulatedHost db = echoHost("db");
            Socket socket = Net.connect("db", PORT);
            socket.setSoTimeout(60_000);
            assertThat(roundTrip(socket, "ping")).isEqualTo("ping");

            db.crash();
            assertThatThrownBy(() -> roundTrip(socket, "ping")).isInstanceOf(SocketTimeoutException.class);

            db.restart();
            assertThatThrownBy(() -> read(socket, 1)).hasMessageContaining("Connection reset");
            assertThat(roundTrip(Net.connect("db", PORT), "again")).isEqualTo("again");
        });
    }

    @Test
    void aWriterThatWaitsForACrashedReaderIsResetAfterTheRestart() {
        explore(() -> {
            SimulatedHost db = network().buffers(2).host("db");
            db.go(() -> Net.listen(db.address(PORT)).accept());
            Socket socket = Net.connect("db", PORT);
            Task writer = go(() ->
                    assertThatThrownBy(() -> write(socket, "x".repeat(20))).isInstanceOf(SocketException.class));
            assertThat(writer.joinWithin(ofSeconds(1))).isFalse();

            db.restart();
            writer.join();
        });
    }

    @Test
    void aResetThatASecondCrashLosesIsSentAgain() {
        explore(() -> {
            SimulatedHost db = echoHost("db");
            Socket socket = Net.connect("db", PORT);
            network().latency(ofSeconds(2));
            db.restart();
            write(socket, "x");
            sleep(ofSeconds(3)); // the reset is half-way back
            network().partition(db);
            sleep(ofSeconds(2));
            db.restart();
            network().heal();

            assertThatThrownBy(() -> roundTrip(socket, "x")).hasMessageContaining("Connection reset");
        });
    }

    @Test
    void aConnectToAHostThatIsDownGoesThroughOnceItIsBack() {
        explore(() -> {
            SimulatedHost db = echoHost("db");
            db.crash();
            Task client =
                    go(() -> assertThat(roundTrip(Net.connect("db", PORT), "x")).isEqualTo("x"));
            assertThat(client.joinWithin(ofSeconds(10))).isFalse();

            db.restart();
            client.join();
        });
    }

    @Test
    void cleanupRunsAndReachesNobodyAndTheRestartWaitsForIt() {
        explore(() -> {
            var log = new ArrayList<String>();
            SimulatedHost db = network().host("db");
            db.boot(() -> {
                log.add("boots");
                try (Socket accepted = Net.listen(db.address(PORT)).accept()) {
                    try {
                        sleep(ofHours(1));
                    } finally {
                        uncancellable(() -> {
                            write(accepted, "goodbye");
                            sleep(ofSeconds(1));
                            log.add("cleans up");
                        });
                    }
                }
            });
            Socket socket = Net.connect("db", PORT);
            socket.setSoTimeout(60_000);

            db.restart();
            assertThatThrownBy(() -> read(socket, 1)).isInstanceOf(SocketTimeoutException.class);
            assertThat(log).containsExactly("boots", "cleans up", "boots");
        });
    }

    @Test
    void whatAPartitionHeldIsLostWithItsSender() {
        explore(() -> {
            SimulatedHost db = network().host("db");
            var listener = Net.listen("main", PORT);
            db.go(() -> {
                Socket socket = Net.connect("main", PORT);
                network().partition(db);
                write(socket, "unsent");
            });
            Socket accepted = listener.accept();
            sleep(ofSeconds(1));

            db.restart();
            network().heal();
            sleep(ofSeconds(1));
            assertThat(accepted.getInputStream().available()).isZero();
        });
    }

    /** Leftovers are not allowed here, so a task that outlived the crash would fail the run. */
    @Test
    void aCrashAtAnyMomentEndsEveryDescendantAndItsTimers() {
        var search = options().preemptive().exhaustive(2).explore(() -> {
            var never = Chan.<String>unbuffered();
            SimulatedHost db = network().host("db");
            db.go(() -> {
                go(() -> go(never::receive));
                Timer.afterFunc(ZERO, never::receive);
                Timer.afterFunc(ofSeconds(1), never::receive);
            });
            db.crash();
        });

        assertThat(search.exhausted()).isTrue();
        assertThat(search.runs()).isGreaterThan(10);
    }

    @Test
    void everyWayToStartWorkKeepsTheHost() {
        explore(() -> {
            var hosts = new ArrayList<String>();
            Net.listen("main", PORT);
            Body<IOException> call =
                    () -> hosts.add(Net.connect("main", PORT).getLocalAddress().getHostName());
            network().host("web").go(() -> {
                go(call);
                Group.<IOException>run(group -> group.go(call));
                Timer.afterFunc(ofSeconds(1), call);
                blocking(call);
                abandonable(call);
                try (var executor = Weft.newExecutor()) {
                    var _ = executor.submit(() -> {
                        call.run();
                        return null;
                    });
                }
            });
            sleep(ofSeconds(2));
            assertThat(hosts).hasSize(6).containsOnly("web");
        });
    }

    @Test
    void threadsThatBecameTasksKeepTheHostAndEndWithIt() {
        JdkThreadsTest.options().runs(20).explore(() -> {
            SimulatedHost db = network().host("db");
            db.boot(() -> {
                Thread.startVirtualThread(unchecked(() -> {
                    Socket accepted = Net.listen(db.address(PORT)).accept();
                    write(accepted, "up");
                    read(accepted, 1);
                }));
                Thread.startVirtualThread(unchecked(new CountDownLatch(1)::await));
            });
            assertThat(read(Net.connect("db", PORT), 2)).isEqualTo("up");
            db.restart();
            assertThat(read(Net.connect("db", PORT), 2)).isEqualTo("up");
            db.crash();
        });
    }

    @Test
    void twoRestartsAtOnceLeaveOneLife() {
        explore(() -> {
            SimulatedHost db = echoHost("db");
            List.of(go(db::restart), go(db::restart)).forEach(Task::join);
            assertThat(roundTrip(Net.connect("db", PORT), "x")).isEqualTo("x");
        });
    }

    @Test
    void aHostMayCrashItselfAndNotRestartItself() {
        explore(() -> {
            SimulatedHost db = network().host("db");
            Task task = db.go(() -> {
                assertThatThrownBy(db::restart).hasMessageContaining("cannot restart itself");
                db.crash();
            });
            Explorer.settle();
            assertThat(task.isCancelled()).isTrue();
            assertThatThrownBy(() -> db.go(() -> {})).hasMessageContaining("restart()");
            assertThatThrownBy(network().host("main")::crash).hasMessageContaining("a host of its own");
        });
    }

    @Test
    void aWaitForACrashedPeerIsADeadlockThatSaysSo() {
        var failure = failureOf(options(), () -> {
            SimulatedHost db = echoHost("db");
            Socket socket = Net.connect("db", PORT);
            db.restart();
            read(socket, 1);
        });

        assertThat(failure.getCause()).hasMessageContainingAll("Host \"db\" crashed", "Set a timeout");
        assertThat(failure.getMessage()).contains("calls restart on Host \"db\"");
    }
}
