package dev.weft.spi;

import java.util.Objects;

/**
 * One operation of a primitive, such as a receive. Keep each in a static final field.
 *
 * @param name what reports and traces call it, such as {@code "receive"}
 * @param kind whether it may switch tasks and whether it sees cancellation
 */
public record Operation(String name, Kind kind) {
    /** How an operation takes part in scheduling. */
    public enum Kind {
        /** A switch point that throws in a cancelled task, like a receive. */
        CANCELLABLE,
        /** A switch point that never sees cancellation, like a plain lock. */
        UNCANCELLABLE,
        /** Never switches and works in a cancelled task, like an unlock or a try. */
        IMMEDIATE
    }

    /** Refuses nulls. */
    public Operation {
        Objects.requireNonNull(name, "an operation needs a name, such as \"receive\"");
        Objects.requireNonNull(kind, "an operation needs a kind, such as CANCELLABLE");
    }

    /** Returns an operation of kind {@link Kind#CANCELLABLE}. */
    public static Operation cancellable(String name) {
        return new Operation(name, Kind.CANCELLABLE);
    }

    /** Returns an operation of kind {@link Kind#UNCANCELLABLE}. */
    public static Operation uncancellable(String name) {
        return new Operation(name, Kind.UNCANCELLABLE);
    }

    /** Returns an operation of kind {@link Kind#IMMEDIATE}. */
    public static Operation immediate(String name) {
        return new Operation(name, Kind.IMMEDIATE);
    }
}
