package dev.weft.scope;

import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** What a body returned, if it got that far. It is read only after that body is known to have ended. */
final class Returned<T extends @Nullable Object> {
    private @Nullable T value;
    private boolean present;

    void set(T returned) {
        value = returned;
        present = true;
    }

    @SuppressWarnings("NullAway") // A value that is present is null only if T allows that.
    T orCancelled(Object body, String why) {
        if (!present) throw new CancellationException(body + " has no result: " + why);
        return value;
    }
}
