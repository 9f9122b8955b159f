package dev.weft.net;

import static dev.weft.net.Sockets.receive;
import static dev.weft.net.Sockets.send;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.Weft;
import dev.weft.chan.Timer;
import dev.weft.test.Explorer;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** The contract on simulated sockets, in two schedules each: one with whole reads, and one with splits. */
class SimulatedContractTest {
    abstract static class Simulated extends NetContract {
        abstract Explorer.Options options();

        @Override
        void run(Body<Exception> body) {
            options().runs(2).explore(body);
        }

        @Override
        void awaitWaiting(Task task) {
            Explorer.settle();
            assertThat(task.isDone()).as("whether it ended instead").isFalse();
        }

        @Test
        void aTlsHandshakeBetweenHostsOutlastsAPartition() {
            run(() -> {
                var network = SimulatedNetwork.current().latency(ofMillis(5), ofMillis(20));
                SimulatedHost db = network.host("db");
                db.go(() -> {
                    try (ServerSocket listener = Net.listen("db", 443);
                            Socket server = TestTls.server(listener.accept())) {
                        send(server, receive(server, 6));
                    }
                });
                try (Socket client = TestTls.client(Net.connect("db", 443), "TLSv1.3")) {
                    network.partition(db);
                    Timer.afterFunc(ofMinutes(1), network::heal);
                    send(client, "secret");
                    assertThat(receive(client, 100)).isEqualTo("secret");
                    assertThat(ofNanos(Weft.nanoTime())).isGreaterThan(ofMinutes(1));
                }
            });
        }
    }

    @Nested
    class OnVirtual extends Simulated {
        @Override
        Explorer.Options options() {
            return Explorer.options().backend(Backend.VIRTUAL).preemptive();
        }
    }

    @Nested
    class OnContinuation extends Simulated {
        @Override
        Explorer.Options options() {
            return Explorer.options().backend(Backend.CONTINUATION);
        }
    }
}
