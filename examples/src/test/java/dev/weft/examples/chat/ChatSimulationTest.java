package dev.weft.examples.chat;

import static dev.weft.Weft.go;
import static dev.weft.Weft.nanoTime;
import static dev.weft.Weft.sleep;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.weft.Body;
import dev.weft.Task;
import dev.weft.chan.Signal;
import dev.weft.net.Net;
import dev.weft.net.SimulatedHost;
import dev.weft.net.SimulatedNetwork;
import dev.weft.test.WeftTest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.slf4j.LoggerFactory;

/** The chat server on the simulated network. A task that outlives the server's stop fails each of these. */
class ChatSimulationTest {
    private static final int PORT = 7777;
    private static final Limits USUAL = Limits.withIdle(ofMinutes(5));

    /** A client that has been welcomed. */
    private static final class Visitor {
        final Socket socket = Net.connect("chat", PORT);
        final BufferedReader in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
        final String welcome = in.readLine();

        Visitor() throws IOException {}

        void write(String text) throws IOException {
            socket.getOutputStream().write(text.getBytes(UTF_8));
        }

        List<String> read(int count) throws IOException {
            var lines = new ArrayList<String>();
            while (lines.size() < count) lines.add(in.readLine());
            return lines;
        }
    }

    @BeforeAll
    static void quiet() {
        ((Logger) LoggerFactory.getLogger(ChatServer.class.getPackageName())).setLevel(Level.WARN);
    }

    private static SimulatedHost host(String name) {
        return SimulatedNetwork.current().host(name);
    }

    private static Task serve(Limits limits, Signal stop) {
        return host("chat").go(() -> new ChatServer(Net.listen("chat", PORT), limits, stop).serve());
    }

    private static void inRoom(Limits limits, Body<IOException> visit) throws IOException {
        var stop = new Signal();
        Task server = serve(limits, stop);
        visit.run();
        stop.fire();
        server.join();
    }

    private static Visitor enterFrom(SimulatedHost host) {
        var entered = new ArrayList<Visitor>();
        host.go(() -> entered.add(new Visitor())).join();
        return entered.getFirst();
    }

    @WeftTest(runs = 100, preemptive = true)
    void everyoneHearsTheSameWholeLinesInTheSameOrderHoweverTheBytesArrive() throws IOException {
        SimulatedNetwork.current().latency(ofMillis(1), ofMillis(30));
        inRoom(USUAL, () -> {
            Visitor ana = enterFrom(host("ana"));
            Visitor ben = enterFrom(host("ben"));
            ana.write("h\u00e9llo\r\n\u20ac2\n");
            ben.write("one\ntwo\n");

            List<String> heard = ana.read(4);
            assertThat(ben.read(4)).isEqualTo(heard);
            assertThat(heard)
                    .containsSubsequence("guest-1: h\u00e9llo", "guest-1: \u20ac2")
                    .containsSubsequence("guest-2: one", "guest-2: two");
        });
    }

    @WeftTest(runs = 20, preemptive = true)
    void aClientThatTricklesHalfALineIsSentOffAfterFiveMinutes() throws IOException {
        inRoom(USUAL, () -> {
            var slow = new Visitor();
            for (int minute = 0; minute < 4; minute++) {
                sleep(ofMinutes(1));
                slow.write("x");
            }

            assertThat(slow.read(2)).containsExactly("* goodbye: idle for too long", null);
            assertThat(ofNanos(nanoTime()).toSeconds()).isEqualTo(300);
        });
    }

    @WeftTest(runs = 20, preemptive = true)
    void aClientBehindAPartitionHoldsUpNobodyAndSeesNoGap() throws IOException {
        var network = SimulatedNetwork.current().buffers(16);
        inRoom(new Limits(ofMinutes(5), 1024, ofMillis(10), 4, ofMinutes(1)), () -> {
            Visitor far = enterFrom(host("far"));
            var talker = new Visitor();
            network.partition(host("far"));
            var said = new ArrayList<String>();
            for (int line = 0; line < 20; line++) {
                talker.write("line " + line + "\n");
                said.addAll(talker.read(1));
            }
            network.heal();

            List<String> heard = far.in.lines().toList();
            assertThat(heard.getLast()).isEqualTo("* goodbye: reading too slowly");
            assertThat(heard).hasSizeBetween(5, 19);
            assertThat(heard.subList(0, heard.size() - 1)).isEqualTo(said.subList(0, heard.size() - 1));
        });
    }

    @WeftTest(runs = 20, preemptive = true)
    void aCrashedClientLeavesTheRoomWhenItsHostIsBackAndResetsTheNextLine() throws IOException {
        inRoom(USUAL, () -> {
            enterFrom(host("laptop"));
            host("laptop").restart();
            var other = new Visitor();
            assertThat(other.welcome).endsWith("(2 online)");

            other.write("anyone?\n");
            sleep(ofSeconds(2));
            assertThat(new Visitor().welcome).isEqualTo("* welcome, guest-3 (2 online)");
        });
    }

    @WeftTest(runs = 200, preemptive = true)
    void aStopAtAnyMomentSaysGoodbyeToWhoeverWasWelcomed() {
        SimulatedNetwork.current().latency(ofMillis(0));
        var stop = new Signal();
        serve(USUAL, stop);
        sleep(ofMillis(1));
        for (int client = 0; client < 2; client++) go(ChatSimulationTest::visitUntilSentOff);
        stop.fire();
    }

    private static void visitUntilSentOff() throws IOException {
        Visitor visitor;
        try {
            visitor = new Visitor();
        } catch (IOException _) {
            return; // the port closed first
        }
        assertThat(visitor.read(2)).containsExactly("* goodbye: the server is stopping", null);
    }
}
