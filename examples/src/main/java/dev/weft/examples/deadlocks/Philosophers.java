package dev.weft.examples.deadlocks;

import static dev.weft.Weft.sleep;

import dev.weft.Scheduler;
import dev.weft.examples.DeadlockExample;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import java.time.Duration;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

/** If all take their left fork first, all can wait for their right one. The cure: take the lower number first. */
@Command(name = "philosophers", description = "Deadlock: five diners each hold one fork and wait for the next.")
public final class Philosophers extends DeadlockExample {
    private static final int SEATS = 5;

    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            var forks = IntStream.range(0, SEATS)
                    .mapToObj(i -> new Mutex().named("fork-" + i))
                    .toList();
            var timing = new WorstTiming(SEATS);
            var dinner = new WaitGroup().named("dinner");

            for (int seat = 0; seat < SEATS; seat++) {
                int left = seat;
                int right = (seat + 1) % SEATS;
                Mutex first = forks.get(fixed ? Math.min(left, right) : left);
                Mutex second = forks.get(fixed ? Math.max(left, right) : right);
                String name = "philosopher-" + seat;
                dinner.go(name, () -> {
                    try (var _ = timing.holdFirst(first);
                            var _ = second.hold()) {
                        sleep(Duration.ofMillis(1)); // Cancellable, so nobody eats while a deadlocked run unwinds.
                        System.out.println(name + " eats");
                    }
                });
            }
            dinner.await();
            System.out.println("everyone has eaten");
        });
    }
}
