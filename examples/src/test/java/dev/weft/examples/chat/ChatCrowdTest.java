package dev.weft.examples.chat;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.weft.Backend;
import dev.weft.testing.WeftLog;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Both ends of every connection are in this JVM, which takes more files than macOS allows by default. */
@EnabledOnOs(OS.LINUX)
class ChatCrowdTest {
    private static final int CONNECTIONS = 5000;
    private static final int SPEAKERS = 10;
    private static final int LINES_EACH = 4;

    @Test
    void oneCarrierServesFiveThousandLosingNothingAndFreesThemAll() throws IOException {
        var crowd = new ArrayList<Guest>();
        try (var log = new WeftLog();
                var room = new Room(Backend.VIRTUAL, Limits.withIdle(ofMinutes(5)))) {
            try (var first = room.enter()) {
                first.assertIsHeard(); // so that the loop has opened its selector before the count
            }
            await().atMost(ofSeconds(30)).until(() -> !room.hasTasksOf("guest-"));
            long filesBefore = openFiles();
            try {
                for (int i = 0; i < CONNECTIONS; i++) crowd.add(room.enter());
                assertThat(room.hasTasksOf("guest-")).isTrue();
                assertThat(openFiles()).isGreaterThan(filesBefore + CONNECTIONS);
                assertEveryoneHearsTheSameConversation(crowd);
            } finally {
                for (Guest guest : crowd) guest.close();
            }

            await().atMost(ofSeconds(30)).until(() -> openFiles() <= filesBefore);
            await().atMost(ofSeconds(30)).until(() -> !room.hasTasksOf("guest-"));
            assertThat(log.containing("")).as("what the watchdog logged").isEmpty();
        }
    }

    private static void assertEveryoneHearsTheSameConversation(List<Guest> crowd) throws IOException {
        List<Guest> speakers = IntStream.range(0, SPEAKERS)
                .mapToObj(i -> crowd.get(i * CONNECTIONS / SPEAKERS))
                .toList();
        for (int line = 0; line < LINES_EACH; line++) {
            for (Guest speaker : speakers) speaker.write(line + "\n");
        }

        List<String> conversation = conversation(crowd.getFirst());
        for (Guest speaker : speakers) {
            List<String> said = IntStream.range(0, LINES_EACH)
                    .mapToObj(line -> speaker.name + ": " + line)
                    .toList();
            assertThat(conversation).containsSubsequence(said);
        }
        for (Guest listener : crowd.subList(1, CONNECTIONS)) {
            assertThat(conversation(listener)).as(listener.name).isEqualTo(conversation);
        }
    }

    private static List<String> conversation(Guest listener) throws IOException {
        var lines = new ArrayList<String>();
        for (int i = 0; i < SPEAKERS * LINES_EACH; i++) lines.add(listener.read());
        return lines;
    }

    private static long openFiles() {
        return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getOpenFileDescriptorCount();
    }
}
