package dev.weft.examples.frames;

import static dev.weft.Weft.sleep;

import dev.weft.Backend;
import dev.weft.Scheduler;
import dev.weft.chan.Signal;
import dev.weft.examples.Example;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * A game loop that owns the clock and gives scripts a slice of each frame. Scripts run only inside {@code pump}, one at
 * a time, so they and the host share the world without locks. Nothing is drawn, so frames follow at full speed.
 */
@Command(name = "frames", description = "Drives 10,000 scripted entities from a game loop, within a budget per frame.")
public final class Frames extends Example {
    private static final int FRAMES_PER_SECOND = 60;
    private static final Duration FRAME = Duration.ofSeconds(1).dividedBy(FRAMES_PER_SECOND);
    private static final int STEPS_OUT = 10;

    @Option(names = "--entities", paramLabel = "N", defaultValue = "10000", description = "Default: ${DEFAULT-VALUE}.")
    private int entities;

    @Option(
            names = "--budget",
            paramLabel = "MICROSECONDS",
            defaultValue = "4000",
            description = "Time for scripts in each frame (default: ${DEFAULT-VALUE}).")
    private int budgetMicros;

    private Instant gameTime = Instant.EPOCH;
    private int arrived;
    private int home;
    private long steps;

    @Override
    protected void run(Scheduler.Builder builder) {
        if (backend() == Backend.THREADS || backend() == Backend.PARALLEL) {
            throw usageError(
                    "frames needs --backend virtual or continuation: parallel tasks do not wait to be pumped.");
        }
        requireRange("--entities", entities, 1, 1_000_000);
        requireRange("--budget", budgetMicros, 1, 1_000_000);
        Duration budget = Duration.ofNanos(budgetMicros * 1000L);
        var pumpNanos = new ArrayList<Long>();
        int framesCutShort = 0;

        try (Scheduler scripts = builder.clock(() -> gameTime).hosted()) {
            var bell = new Signal().named("bell");
            for (int id = 0; id < entities; id++) {
                Duration pace = Duration.ofMillis(100 + id % 200);
                scripts.go("villager-" + id, () -> villager(pace, bell));
            }
            while (home < entities) {
                gameTime = gameTime.plus(FRAME);
                if (arrived == entities) bell.fire();

                long start = System.nanoTime();
                if (scripts.pump(budget)) framesCutShort++; // whoever did not get a turn is first in the next frame
                pumpNanos.add(System.nanoTime() - start);

                if (pumpNanos.size() % FRAMES_PER_SECOND == 0) draw(pumpNanos.size());
            }
        }
        System.out.println(home + " villagers are home after " + steps + " steps");
        printTimes(pumpNanos, framesCutShort);
    }

    /** A script is straight-line code, where an update method would need a state machine. */
    private void villager(Duration pace, Signal bell) {
        walk(pace);
        arrived++;
        bell.await();
        walk(pace.dividedBy(2));
        home++;
    }

    private void walk(Duration pace) {
        for (int i = 0; i < STEPS_OUT; i++) {
            sleep(pace); // game time: it stands still when the host pauses
            steps++;
        }
    }

    private void draw(int frame) {
        System.out.println("frame " + frame + ": " + arrived + " have reached the square, " + home + " are home");
    }

    private void printTimes(List<Long> pumpNanos, int framesCutShort) {
        List<Long> sorted = pumpNanos.stream().sorted().toList();
        System.out.printf(
                Locale.ROOT,
                "%d frames, %d cut short by the %.3f ms budget; pump took %.3f ms at the median and %.3f ms at most%n",
                sorted.size(),
                framesCutShort,
                budgetMicros / 1e3,
                sorted.get(sorted.size() / 2) / 1e6,
                sorted.getLast() / 1e6);
    }
}
