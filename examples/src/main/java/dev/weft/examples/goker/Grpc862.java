package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static java.time.Duration.ofNanos;

import dev.weft.chan.Timer;
import dev.weft.scope.Context;

/** A failed dial leaves its connection's context alive. The retrier is never stuck, but it never ends either. */
final class Grpc862 extends Kernel {
    @Override
    void main() {
        var caller = Context.background().withCancel();
        go("dialer", () -> dial(caller));
        go("canceller", caller::cancel);
    }

    private void dial(Context caller) {
        var connection = Context.background().withCancel();
        go("retrier", () -> retry(connection));
        selectNow(caller.awaiting()); // would close a connection that had succeeded, and none has
        if (fixed) connection.cancel();
    }

    private static void retry(Context connection) {
        var attempts = connection.withCancel();
        var ended = attempts.awaiting();
        for (long attempt = 1; ; attempt++) {
            attempts.withTimeout(ofNanos(10)).cancel();
            select(Timer.after(ofNanos(2 * attempt)).receiving(), ended);
            if (ended.won()) return;
        }
    }
}
