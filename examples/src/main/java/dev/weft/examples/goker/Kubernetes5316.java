package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.Weft.random;
import static dev.weft.Weft.sleep;
import static dev.weft.chan.Select.select;
import static java.time.Duration.ofMillis;

import dev.weft.chan.Chan;
import dev.weft.chan.Timer;

/** A request times out, and its worker is left with an answer that nobody will receive. */
final class Kubernetes5316 extends Kernel {
    @Override
    void main() {
        go("requester", this::request);
    }

    private void request() {
        var ok = Chan.<String>buffered(fixed ? 1 : 0).named("ok");
        var failed = Chan.<String>buffered(fixed ? 1 : 0).named("failed");
        go("worker", () -> {
            sleep(ofMillis(2));
            if (random().nextInt(10) < 4) failed.send("error");
            else ok.send("result");
        });
        select(ok.receiving(), failed.receiving(), Timer.after(ofMillis(1)).receiving());
    }
}
