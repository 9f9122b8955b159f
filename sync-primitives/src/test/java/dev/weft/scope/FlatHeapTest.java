package dev.weft.scope;

import static dev.weft.Weft.go;
import static dev.weft.Weft.yieldNow;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectWithin;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.Backend;
import dev.weft.chan.Chan;
import dev.weft.chan.Ticker;
import dev.weft.chan.Timer;
import dev.weft.sync.Everywhere;
import dev.weft.sync.Stage;
import dev.weft.testing.ForkedJvm;
import dev.weft.testing.Runs;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FlatHeapTest {
    private static final int MILLION = 1_000_000;

    /** At 16 bytes left behind per round, a million rounds would not fit. */
    @Test
    void aMillionOfEachKindComeAndGoInASmallHeap() throws Exception {
        var result = ForkedJvm.of(FlatHeapTest.class)
                .withWeftFlags()
                .flags("-Xmx14m", "-XX:+UseSerialGC", "-XX:+ExitOnOutOfMemoryError")
                .timeLimit(ofSeconds(55))
                .run();
        assertThat(result.stdout().lines())
                .as(result.stderr())
                .containsExactly("selects", "timers", "actions", "closed contexts", "expired contexts", "groups");
        assertThat(result.status()).isZero();
    }

    @Everywhere
    void whatHasEndedOrIsForgottenIsCollected(Stage stage) {
        stage.run(() -> {
            var parent = Context.background().withCancel();
            var channel = Chan.<Object>buffered(1);
            List<WeakReference<Object>> gone = useAndForget(parent, channel);
            System.gc();
            assertThat(gone).allMatch(reference -> reference.get() == null);
            assertThat(parent.error()).isNull();
            assertThat(channel.size()).isZero();
        });
    }

    private static List<WeakReference<Object>> useAndForget(Context parent, Chan<Object> channel) {
        var timer = Timer.after(ofHours(1));
        var ticker = Ticker.every(ofHours(1));
        var expired = parent.withTimeout(ofNanos(1));
        Object received = new Object();
        Object unsent = new Object();
        selectWithin(ofMillis(1), timer.receiving(), ticker.receiving(), parent.awaiting());
        channel.send(received);
        channel.sendWithin(unsent, ofMillis(1));
        channel.receive();
        return Stream.of(timer, ticker, expired, received, unsent)
                .map(WeakReference<Object>::new)
                .toList();
    }

    static void main() {
        Runs.run(Backend.CONTINUATION, () -> {
            var parent = Context.background().withCancel();
            var idle = Chan.<Integer>unbuffered();
            var busy = Chan.<Integer>unbuffered();
            go(() -> {
                while (true) {
                    // Every select has to park, and so to queue on the idle channel and the context.
                    yieldNow();
                    busy.send(1);
                }
            });
            repeat("selects", () -> select(idle.receiving(), parent.awaiting(), busy.receiving()));
            repeat("timers", () -> select(Timer.after(ofHours(1)).receiving(), busy.receiving()));
            repeat("actions", () -> Timer.afterFunc(ofHours(1), () -> {}).stop());
            repeat("closed contexts", () -> {
                try (var child = parent.withTimeout(ofHours(1))) {
                    child.run(() -> {});
                }
            });
            repeat("expired contexts", () -> parent.withTimeout(ofNanos(1000)).withCancel());
            repeat("groups", () -> parent.run(() -> Group.<RuntimeException>run(group -> group.go(() -> {}))));
        });
    }

    private static void repeat(String name, Runnable round) {
        for (int i = 0; i < MILLION; i++) round.run();
        System.out.println(name);
    }
}
