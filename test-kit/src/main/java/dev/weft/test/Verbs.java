package dev.weft.test;

import dev.weft.spi.Guard;
import dev.weft.spi.Operation;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Puts an operation into a sentence. One that is not known here, such as a user's own, is simply called. */
final class Verbs {
    private static final Set<String> PLAIN = Set.of(
            "lock", "unlock", "close", "acquire", "release", "fire", "signal", "stop", "reset", "await", "load",
            "sleep", "select", "yield", "settle");
    private static final Map<String, String> PREPOSITIONS = Map.of(
            "send", " on",
            "receive", " from",
            "broadcast", " on",
            "read", " from",
            "write", " to",
            "accept", " on",
            "connect", "");

    /** The steps that races() adds are phrases already, such as "read Counter.count". */
    private static final Pattern PROBED = Pattern.compile("(read|write|call) ");

    private Verbs() {}

    /** Returns {@code sends on Chan#1}. */
    static String does(Operation operation, @Nullable Guard guard) {
        return inflect(operation, guard, "s");
    }

    /** Returns {@code send on Chan#1}. */
    static String toDo(Operation operation, @Nullable Guard guard) {
        return inflect(operation, guard, "");
    }

    /** Returns {@code waits to send on Chan#1}. */
    static String waits(Operation operation, @Nullable Guard guard) {
        String name = operation.name();
        if (guard == null) return name.equals("sleep") ? "sleeps" : "waits in " + name;
        if (name.equals("await") || name.equals("join")) return "waits for " + guard;
        return isKnown(name) ? "waits to " + toDo(operation, guard) : "waits in " + Words.operation(operation, guard);
    }

    private static String inflect(Operation operation, @Nullable Guard guard, String ending) {
        String name = operation.name();
        if (guard == null && PROBED.matcher(name).lookingAt()) return name.replaceFirst(" ", ending + " ");
        if (!isKnown(name)) return "call" + ending + " " + Words.operation(operation, guard);
        return name + ending + (guard == null ? "" : PREPOSITIONS.getOrDefault(name, "") + " " + guard);
    }

    private static boolean isKnown(String name) {
        return PLAIN.contains(name) || PREPOSITIONS.containsKey(name);
    }
}
