package dev.weft.test.internal;

import org.jspecify.annotations.Nullable;

/**
 * What a task's next step touches. Strategies only compare these, so that no pick depends on a hash code or on the order
 * in which classes were loaded.
 *
 * @param target a primitive's guard or any other object, or null if the step may touch anything
 * @param part a field or an index within the target
 * @param plain whether nothing synchronizes it, so that it can be one half of a data race
 * @param site stands for the code that takes the step
 */
public record Access(@Nullable Object target, int part, boolean writes, boolean plain, int site) {
    /** Returns whether the order of the two steps can matter. */
    @SuppressWarnings("ReferenceEquality") // a user's equals must not run here
    boolean conflictsWith(Access other) {
        if (target == null || other.target == null) return true;
        return target == other.target && part == other.part && (writes || other.writes);
    }
}
