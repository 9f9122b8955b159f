package dev.weft.test.internal.races;

import dev.weft.spi.Operation;
import org.jspecify.annotations.Nullable;

/**
 * An access that nothing synchronizes, and that a task is about to make.
 *
 * @param target the object or the array, or for a static field its class
 * @param variable null for an array's element and for a call
 * @param part a number for the field, the element's index, or zero for a call
 * @param key a call's first argument, if that may be a key or an index
 */
record Touch(
        Object target,
        @Nullable Variable variable,
        int part,
        @Nullable Object key,
        boolean writes,
        Site site,
        Operation operation) {
    boolean isCall() {
        return site.kind != Site.Kind.READ && site.kind != Site.Kind.WRITE;
    }

    /** Returns whether the two touch one location and either may write. It runs none of the user's code. */
    boolean overlaps(Touch other) {
        return target == other.target && part == other.part && variable == other.variable && (writes || other.writes);
    }
}
