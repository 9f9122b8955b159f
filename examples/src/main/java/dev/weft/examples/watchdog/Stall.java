package dev.weft.examples.watchdog;

import static dev.weft.Weft.blocking;
import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.examples.Example;
import java.math.BigInteger;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Nothing preempts a task, so one that computes silences the heartbeat. The cure: compute off the carrier. */
@Command(name = "stall", description = "Watchdog: one task computes and keeps the carrier from the rest.")
public final class Stall extends Example {
    @Option(names = "--fixed", description = "Run the corrected program.")
    private boolean fixed;

    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            Task search = go("prime-search", () -> {
                BigInteger prime = fixed ? blocking(Stall::searchForTwoSeconds) : searchForTwoSeconds();
                System.out.println("reached the prime " + prime);
            });
            for (int beat = 1; !search.isDone(); beat++) {
                System.out.println("heartbeat " + beat);
                sleep(ofMillis(250));
            }
        });
    }

    private static BigInteger searchForTwoSeconds() {
        long end = System.nanoTime() + ofSeconds(2).toNanos();
        BigInteger prime = BigInteger.TWO;
        while (System.nanoTime() - end < 0) prime = prime.nextProbablePrime();
        return prime;
    }
}
