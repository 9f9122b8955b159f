package dev.weft.test.primitives;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.ValueBody;
import dev.weft.test.Exploration;
import dev.weft.test.Explorer;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;

/** Runs a small race under every schedule, with a switch possible before each operation and timers firing at any time. */
final class Races {
    /** The timeout of every race. Its length is of no account, since the clock may jump at any step. */
    static final Duration TICK = ofMillis(1);

    /** {@code -Dweft.preemptions=3} searches deeper, and takes several times as long. */
    private static final int PREEMPTIONS = Integer.getInteger("weft.preemptions", 2);

    private Races() {}

    /**
     * Fails if any schedule fails, deadlocks or leaks a task, and returns what the schedules returned. A test asserts
     * the whole set, which shows that the race really went each way that it can, and no other.
     */
    static <T> Set<T> endingsOf(ValueBody<T, ?> race) {
        var endings = new HashSet<T>();
        Exploration search = Explorer.options()
                .preemptive()
                .eagerTimers()
                .exhaustive(PREEMPTIONS)
                .explore(() -> endings.add(race.call()));
        assertThat(search.exhausted())
                .as("exhausted after %d runs", search.runs())
                .isTrue();
        return endings;
    }
}
