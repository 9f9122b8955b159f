package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.chan.Select.select;
import static java.time.Duration.ofNanos;

import dev.weft.chan.Case;
import dev.weft.chan.Chan;
import dev.weft.chan.Timer;
import dev.weft.scope.Context;
import dev.weft.sync.Mutex;
import java.time.Duration;

/** The debouncer drains its timer before a reset, although it may have received that firing already. */
final class Istio18454 extends Kernel {
    private static final int EVENTS = 1024;
    private static final Duration QUIET = ofNanos(1);

    private final Chan<Integer> events = Chan.<Integer>buffered(EVENTS).named("events");
    private final Chan<String> reset = Chan.<String>buffered(1).named("reset");
    private final Mutex strategy = new Mutex().named("strategy");
    private final Context.Cancellable processing = Context.background().withCancel();
    private final Context.Cancellable debouncing = Context.background().withCancel();
    private boolean timerStarted;

    @Override
    void main() {
        for (int event = 0; event < EVENTS; event++) events.send(event);
        go("processor", this::process);
        processing.cancel();
    }

    private void process() {
        while (select(events.receiving(), processing.awaiting()) == 0) onEvent();
        debouncing.cancel();
    }

    private void onEvent() {
        try (var _ = strategy.hold()) {
            if (!timerStarted) {
                timerStarted = true;
                var timer = Timer.after(QUIET);
                go("debouncer", () -> debounce(timer));
                return;
            }
        }
        reset.send("reset");
    }

    private void debounce(Timer timer) {
        Case resetting = reset.receiving();
        Case ended = debouncing.awaiting();
        do {
            select(timer.receiving(), resetting, ended);
            if (resetting.won()) restart(timer);
        } while (!ended.won());
        timer.stop();
    }

    private void restart(Timer timer) {
        if (!timer.stop()) {
            if (fixed) timer.tryReceive();
            else timer.receive();
        }
        timer.reset(QUIET);
    }
}
