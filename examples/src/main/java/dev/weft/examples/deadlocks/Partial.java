package dev.weft.examples.deadlocks;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofMillis;

import dev.weft.Scheduler;
import dev.weft.examples.DeadlockExample;
import dev.weft.sync.Mutex;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** A server seldom deadlocks whole. Nothing is proven while the heartbeat runs, so the watchdog logs the cycle. */
@Command(name = "partial", description = "Watchdog: two tasks deadlock while a heartbeat goes on.")
public final class Partial extends DeadlockExample {
    @Option(names = "--fail", description = "End the run on the suspicion, instead of logging it.")
    private boolean fail;

    @Override
    protected void run(Scheduler.Builder scheduler) {
        if (fail) scheduler.failOnSuspicion();
        runAndShowTheEnd(scheduler, () -> {
            var orders = new Mutex().named("orders");
            var stock = new Mutex().named("stock");
            var timing = new WorstTiming(2);

            go("checkout", () -> {
                try (var _ = timing.holdFirst(orders);
                        var _ = stock.hold()) {
                    work("checked out");
                }
            });
            go("restock", () -> {
                try (var _ = timing.holdFirst(fixed ? orders : stock);
                        var _ = (fixed ? stock : orders).hold()) {
                    work("restocked");
                }
            });
            for (int beat = 1; beat <= 5; beat++) {
                sleep(ofMillis(500));
                System.out.println("heartbeat " + beat);
            }
        });
    }

    /** Main's return cannot end tasks that wait for locks, so the shutdown aborts them, and the run says so. */
    private static void runAndShowTheEnd(Scheduler.Builder scheduler, Runnable main) {
        try {
            scheduler.run(main::run);
        } catch (IllegalStateException aborted) {
            System.out.println(aborted.getMessage());
        }
    }

    private static void work(String result) {
        sleep(ofMillis(10));
        System.out.println(result);
    }
}
