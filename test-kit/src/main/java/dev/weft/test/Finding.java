package dev.weft.test;

import dev.weft.internal.sim.Trace;
import dev.weft.test.internal.Token;
import org.jspecify.annotations.Nullable;

/**
 * A failure and what is known about it.
 *
 * @param account indented lines, each after a line break
 * @param trace the run that the account tells, if it tells one
 */
record Finding(
        Token token,
        Throwable failure,
        String account,
        @Nullable Trace trace) {
    Finding(Token token, Throwable failure, String account) {
        this(token, failure, account, null);
    }
}
