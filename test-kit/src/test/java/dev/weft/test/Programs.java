package dev.weft.test;

import static dev.weft.Weft.go;
import static dev.weft.Weft.random;
import static dev.weft.Weft.sleep;
import static dev.weft.chan.Select.select;
import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.weft.Body;
import dev.weft.Weft;
import dev.weft.chan.Chan;
import dev.weft.sync.Mutex;
import dev.weft.sync.WaitGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Small programs that several tests explore. Committed tokens replay those down to busyShift, so their operations are fixed. */
final class Programs {
    private Programs() {}

    static ExplorationFailure failureOf(Explorer.Options options, Body<?> body) {
        return assertThrows(ExplorationFailure.class, () -> options.explore(body));
    }

    /** Checks and then acts, under two holds of one lock. */
    static void lastSeat() {
        var seats = new Mutex().named("seats");
        var buyers = new WaitGroup().named("buyers");
        int[] sold = {0};
        for (String name : List.of("ana", "ben")) {
            buyers.go(name, () -> {
                if (hasSeat(seats, sold)) sell(seats, sold);
            });
        }
        buyers.await();
        assertEquals(1, sold[0], "seats sold");
    }

    private static boolean hasSeat(Mutex seats, int[] sold) {
        try (var _ = seats.hold()) {
            return sold[0] == 0;
        }
    }

    private static void sell(Mutex seats, int[] sold) {
        try (var _ = seats.hold()) {
            sold[0]++;
        }
    }

    /** Returns a log that depends on the order of tasks, on select, on equal deadlines and on random numbers. */
    static List<String> busyOffice() {
        var log = new ArrayList<String>();
        var left = Chan.<String>buffered(2);
        var right = Chan.<String>buffered(2);
        for (String name : List.of("a", "b", "c", "d")) {
            go(name, () -> {
                for (int i = 0; i < 3; i++) {
                    sleep(ofMillis(random().nextInt(1, 3)));
                    (random().nextBoolean() ? left : right).send(name + i);
                }
            });
        }
        var fromLeft = left.receiving();
        var fromRight = right.receiving();
        for (int i = 0; i < 12; i++) {
            log.add((select(fromLeft, fromRight) == 0 ? fromLeft : fromRight).value() + "@"
                    + Weft.nanoTime() / 1_000_000);
        }
        return log;
    }

    /** Always fails, with a message that only its own schedule gives. */
    static void failsWithItsLog() {
        throw new IllegalStateException(busyOffice().toString());
    }

    /** Always fails, after thousands of choices and some waits in the JDK, with a digest of its schedule. */
    static void failsWithItsDigest() {
        throw new IllegalStateException("digest " + busyShift().hashCode());
    }

    /** Fails only if its tasks change places so often that no short script can tell it. */
    static void failsIfRestless() {
        String log = busyShift();
        int returns = log.split("(?=aba|bab|aca|cac|bcb|cbc)", -1).length;
        if (returns > 100) throw new IllegalStateException(returns + " returns, digest " + log.hashCode());
    }

    private static String busyShift() {
        var log = new StringBuilder();
        var desk = new Mutex();
        var clerks = new WaitGroup();
        for (String name : List.of("a", "b", "c")) {
            clerks.go(() -> {
                for (int i = 0; i < 400; i++) {
                    if (i % 200 == 3) LockSupport.parkNanos(100_000);
                    desk.hold().close();
                    log.append(name);
                }
            });
        }
        clerks.await();
        return log.toString();
    }

    static void oppositeTransfers() {
        var checking = new Mutex().named("checking");
        var savings = new Mutex().named("savings");
        var transfers = new WaitGroup();
        transfers.go("rent", () -> transfer(checking, savings));
        transfers.go("refund", () -> transfer(savings, checking));
        transfers.await();
    }

    private static void transfer(Mutex from, Mutex to) {
        try (var _ = from.hold()) {
            to.hold().close();
        }
    }

    /** Fails after 120,000 steps, and only if its selects were fair, which no short script can arrange. */
    static void failsLate() {
        var one = Chan.<Integer>buffered(1);
        var other = Chan.<Integer>buffered(1);
        one.close();
        other.close();
        var first = one.receiving();
        var second = other.receiving();
        int early = 0;
        int all = 0;
        for (int i = 0; i < 120_000; i++) {
            all += select(first, second);
            if (i == 900) early = all;
        }
        if (early > 300) throw new IllegalStateException("the second case won " + all + " times");
    }
}
