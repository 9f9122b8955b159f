package dev.weft.examples.chat;

import static dev.weft.examples.Launches.launch;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Signal;
import dev.weft.examples.Launcher;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.OnEveryBackend;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ChatTest {
    private static final Limits USUAL = Limits.withIdle(ofMinutes(5));

    @OnEveryBackend
    void everyoneHearsEachLineWithoutControlCharacters(Backend backend) throws IOException {
        try (var room = new Room(backend, USUAL);
                var ana = room.enter();
                var ben = room.enter()) {
            ana.write("h\u00e9llo\r\n\u001b[2J{} %s\nno newline");
            ana.socket.shutdownOutput();

            for (Guest guest : new Guest[] {ana, ben}) {
                assertThat(guest.read()).isEqualTo("guest-1: h\u00e9llo");
                assertThat(guest.read()).isEqualTo("guest-1: [2J{} %s");
                assertThat(guest.read()).isEqualTo("guest-1: no newline");
            }
            assertThat(ana.read()).isEqualTo("* goodbye: end of input");
            assertThat(ana.read()).isNull();
        }
    }

    @OnEveryBackend
    void anIdleServerIsNeverSuspectedOfDeadlock(Backend backend) throws IOException {
        var stop = new Signal();
        var strict = Scheduler.builder().backend(backend).failOnSuspicion().suspicionThreshold(ofMillis(100));
        // Nothing announces the watchdog's silence, so the server idles for several times its threshold.
        var _ = CompletableFuture.runAsync(stop::fire, CompletableFuture.delayedExecutor(600, MILLISECONDS));
        try (var listener = ChatServer.listen(0)) {
            assertThatCode(() -> strict.run(() -> new ChatServer(listener, USUAL, stop).serve()))
                    .doesNotThrowAnyException();
        }
    }

    @OnEveryBackend
    void aLineOverTheLimitEndsOnlyItsSender(Backend backend) throws IOException {
        try (var room = new Room(backend, USUAL);
                var rude = room.enter();
                var polite = room.enter()) {
            String longest = "x".repeat(USUAL.lineBytes());
            rude.write(longest + "\r\n" + longest + "x");

            assertThat(rude.read()).isEqualTo("guest-1: " + longest);
            assertThat(rude.read()).isEqualTo("* goodbye: a line was longer than 1024 bytes");
            assertThat(polite.read()).isEqualTo("guest-1: " + longest);
            polite.assertIsHeard();
        }
    }

    @OnEveryBackend
    void aSilentClientIsSentOff(Backend backend) throws IOException {
        try (var room = new Room(backend, Limits.withIdle(ofMillis(200)));
                var silent = room.enter()) {
            assertThat(silent.read()).isEqualTo("* goodbye: idle for too long");
            assertThat(silent.read()).isNull();
        }
    }

    @OnEveryBackend
    void aResetConnectionDisturbsNobody(Backend backend) throws IOException {
        try (var room = new Room(backend, USUAL);
                var crashing = room.enter();
                var other = room.enter()) {
            crashing.socket.setSoLinger(true, 0);
            crashing.socket.close();

            await().atMost(ofSeconds(30)).until(() -> !room.hasTasksOf(crashing.name));
            other.assertIsHeard();
        }
    }

    @OnEveryBackend
    void aClientThatStopsReadingIsDroppedAndHoldsUpNobody(Backend backend) throws IOException {
        var limits = new Limits(ofMinutes(5), 64 * 1024, ZERO, 8, ofMillis(10));
        try (var room = new Room(backend, limits);
                var deaf = room.enter();
                var talker = room.enter()) {
            // Far more than the kernel buffers for one socket.
            int lines = 400;
            String padding = " " + "x".repeat(60_000);
            for (int i = 0; i < lines; i++) {
                talker.write(i + padding + "\n");
                assertThat(talker.read()).startsWith(talker.name + ": " + i + " ");
            }

            await().atMost(ofSeconds(30)).until(() -> !room.hasTasksOf(deaf.name));
            assertThat(deaf.read()).startsWith(talker.name + ": 0 ");
            talker.assertIsHeard();
        }
    }

    @Test
    void aPortInUseIsExplained() throws IOException {
        try (var room = new Room(Backend.VIRTUAL, USUAL)) {
            var result = launch("chat", "--port", String.valueOf(room.port()));

            assertThat(result.stderr()).contains("port " + room.port(), "Choose another with --port");
            assertThat(result.status()).isEqualTo(1);
        }
    }

    /** SIGTERM runs the same hook as Ctrl-C, and unlike SIGINT is not ignored in a background job. */
    @Test
    void aSignalSendsEveryoneOffAndEachLogLineNamesItsClient() throws IOException {
        var command = ForkedJvm.of(Launcher.class)
                .withWeftFlags()
                .flags("-Dlogback.configurationFile=logback.xml")
                .args("chat", "--port", "0");
        try (var server = command.start()) {
            await().atMost(ofSeconds(30)).until(() -> server.stdout().endsWith("\n"));
            int port = Integer.parseInt(server.stdout().strip().replaceAll(".* ", ""));
            try (var ana = new Guest(port);
                    var ben = new Guest(port)) {
                ProcessHandle.of(server.pid()).orElseThrow().destroy();

                assertThat(ana.read()).isEqualTo("* goodbye: the server is stopping");
                assertThat(ben.read()).isEqualTo("* goodbye: the server is stopping");
                assertThat(ben.read()).isNull();
            }
            assertThat(server.await().stderr())
                    .contains("[guest-1] leaving", "[guest-2] leaving")
                    .endsWith("[weft] stopped\n")
                    .doesNotContain("Exception");
        }
    }
}
