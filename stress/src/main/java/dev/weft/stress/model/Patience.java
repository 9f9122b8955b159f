package dev.weft.stress.model;

import java.time.Duration;

/** Which form of an operation is called. */
enum Patience {
    FOREVER,
    /** Timed, but never times out. */
    HOUR,
    /** Timed, and may queue before it times out. Nothing else happens meanwhile. */
    MOMENT,
    ZERO,
    /** The form that never switches, or a timeout of zero where there is none. */
    TRY;

    boolean waits() {
        return this == FOREVER || this == HOUR;
    }

    Duration timeout() {
        return switch (this) {
            case HOUR -> Duration.ofHours(1);
            case MOMENT -> Duration.ofNanos(20_000);
            case ZERO, TRY -> Duration.ZERO;
            case FOREVER -> throw new IllegalStateException("an untimed operation has no timeout");
        };
    }
}
