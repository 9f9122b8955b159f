package dev.weft.internal.util;

import org.jspecify.annotations.Nullable;

/** Passes on what a body returned or threw on another stack. The body's signature has already vouched for the types. */
public final class Unchecked {
    private Unchecked() {}

    /** Throws what a body threw. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // the erased cast is the purpose
    public static <X extends Exception> X rethrow(Throwable thrown) throws X {
        if (thrown instanceof Error error) throw error;
        throw (X) thrown;
    }

    /** Returns what a body returned, which is null only if its type allows that. */
    @SuppressWarnings("NullAway") // it cannot tell that T is nullable whenever the result is null
    public static <T extends @Nullable Object> T present(@Nullable T result) {
        return result;
    }
}
