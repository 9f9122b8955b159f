package dev.weft.test;

import dev.weft.Task;
import dev.weft.internal.sim.Simulator;
import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import java.math.BigDecimal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The phrases that the kit's messages share. */
final class Words {
    private Words() {}

    static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s", number, noun)
                + (number == 1 ? "" : noun.endsWith("ch") ? "es" : "s");
    }

    static String name(Task task) {
        return task.name().equals("task#" + task.id()) ? task.name() : Simulator.quote(task.name());
    }

    static String operation(Operation operation, @Nullable Guard guard) {
        return guard == null ? operation.name() : operation.name() + " on " + guard;
    }

    static String time(long nanos) {
        boolean seconds = nanos >= 1_000_000_000;
        return BigDecimal.valueOf(nanos, seconds ? 9 : 6).stripTrailingZeros().toPlainString()
                + (seconds ? " s" : " ms");
    }

    /** Returns " at" and the user's line in a stack, or nothing if it has none. */
    static String at(StackTraceElement[] stack) {
        String site = Simulator.siteIn(stack);
        return site == null ? "" : " at " + site;
    }
}
