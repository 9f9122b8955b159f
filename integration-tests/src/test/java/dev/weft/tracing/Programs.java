package dev.weft.tracing;

import static dev.weft.Weft.go;
import static dev.weft.testing.Runs.awaitParked;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.Backend;
import dev.weft.DeadlockException;
import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.chan.Chan;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** The programs that these tests trace. */
final class Programs {
    static final String HOSTILE = "</script><b>\"é\\";
    static final String MULTILINE = "<!--<script>\r\n\u2028<img src=x onerror=\"document.title='ran'\">\ud83d\ude00";

    private Programs() {}

    static Scheduler.Builder traced(Backend backend, Path file) {
        return Scheduler.builder().backend(backend).trace(file);
    }

    /** Deadlocks five philosophers, while main waits for them. */
    static void dine(Scheduler.Builder scheduler) {
        dine(scheduler, numbered("philosopher-"), numbered("fork-"));
    }

    /** Deadlocks two tasks. They, their locks and their scheduler all have names that look like markup. */
    static void dineWithHostileNames(Scheduler.Builder scheduler) {
        dine(scheduler.name(HOSTILE), List.of(HOSTILE, MULTILINE), List.of(HOSTILE, MULTILINE));
    }

    private static List<String> numbered(String prefix) {
        return IntStream.range(0, 5).mapToObj(i -> prefix + i).toList();
    }

    static void dine(Scheduler.Builder scheduler, List<String> diners, List<String> forks) {
        assertThatThrownBy(() -> scheduler.run(() -> seat(diners, forks))).isInstanceOf(DeadlockException.class);
    }

    private static void seat(List<String> diners, List<String> forkNames) {
        List<Mutex> forks =
                forkNames.stream().map(name -> new Mutex().named(name)).toList();
        var seated = new WaitGroup().named("seated");
        var dinner = new WaitGroup().named("dinner");
        seated.add(diners.size());
        for (int seat = 0; seat < diners.size(); seat++) {
            Mutex left = forks.get(seat);
            Mutex right = forks.get((seat + 1) % forks.size());
            dinner.go(diners.get(seat), () -> {
                try (var _ = left.hold()) {
                    seated.done();
                    seated.await();
                    right.hold().close();
                }
            });
        }
        dinner.await();
    }

    /** In a task: two channels' worth of round trips with a task called "echo". */
    static void pingPong(int rounds) {
        var ping = Chan.<Integer>unbuffered().named("ping");
        var pong = Chan.<Integer>unbuffered().named("pong");
        Task echo = go("echo", () -> {
            for (int i = 0; i < rounds; i++) pong.send(ping.receive());
        });
        for (int i = 0; i < rounds; i++) {
            ping.send(i);
            pong.receive();
        }
        echo.join();
    }

    /** Gives a trace every member that its format has. The committed samples are of this program. */
    static void showEverything(Path file) {
        var scheduler = traced(Backend.VIRTUAL, file).name("sample").onFailure((_, _) -> {});
        assertThatThrownBy(() -> scheduler.run(() -> {
                    go("failing", () -> {
                        throw new IllegalStateException("out of soup");
                    });
                    Chan.unbuffered().named("late").receiveWithin(Duration.ofMillis(1));
                    var pot = new Mutex().named("pot");
                    go("cook", pot::lock).join();
                    awaitParked(go("guest", pot::lock));
                    seat(List.of("ann", "bob"), List.of("fork", "spoon"));
                }))
                .isInstanceOf(DeadlockException.class);
    }
}
