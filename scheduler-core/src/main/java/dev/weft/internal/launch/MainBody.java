package dev.weft.internal.launch;

import dev.weft.Body;
import dev.weft.ValueBody;
import dev.weft.internal.util.Unchecked;
import org.jspecify.annotations.Nullable;

/**
 * The body of a main task, which remembers how it ended. A cancelled main has neither a failure nor a result, so its
 * owner needs to know what it threw.
 *
 * @param <T> main's result
 */
public final class MainBody<T extends @Nullable Object> implements Body<Exception> {
    // Main writes the fields. They are read in main, or after its scheduler has ended.

    private final ValueBody<T, ?> main;
    private @Nullable T result;
    private boolean returned;
    private @Nullable Throwable thrown;

    public MainBody(ValueBody<T, ?> main) {
        this.main = main;
    }

    @Override
    public void run() throws Exception {
        try {
            result = main.call();
            returned = true;
        } catch (Exception | Error e) {
            thrown = e;
            throw e;
        }
    }

    boolean hasReturned() {
        return returned;
    }

    T result() {
        return Unchecked.<T>present(result);
    }

    public @Nullable Throwable thrown() {
        return thrown;
    }
}
