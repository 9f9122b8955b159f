package dev.weft.internal.trace;

import org.jspecify.annotations.Nullable;

/**
 * All that a trace keeps of a task, so that it keeps neither the task nor its stack alive.
 *
 * @param id its number in its scheduler
 * @param givenName null if it goes by its number
 */
public record TaskLabel(long id, @Nullable String givenName) {
    String name() {
        return givenName != null ? givenName : "task#" + id;
    }
}
