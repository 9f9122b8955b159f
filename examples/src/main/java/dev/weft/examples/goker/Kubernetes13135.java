package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.selectNow;

import dev.weft.chan.Signal;
import dev.weft.sync.Held;
import dev.weft.sync.Mutex;
import dev.weft.sync.Once;
import dev.weft.sync.RWMutex;
import dev.weft.sync.WaitGroup;
import java.time.Duration;

/** The refresher locks the cacher and then its store; the adder locks the store and then the cacher. */
final class Kubernetes13135 extends Kernel {
    private final Mutex cacher = new Mutex().named("cacher");
    private final RWMutex store = new RWMutex().named("store");
    private final WaitGroup ready = new WaitGroup().named("ready");
    private final Once firstRefresh = new Once().named("first refresh");
    private final Signal stop = new Signal().named("stop");

    @Override
    void main() {
        ready.add(1);
        for (int setting = 0; setting < 2; setting++) store.holdWrite().close();
        go("refresher", this::refresh);
        ready.await();
        go("adder", this::add);
        go("stopper", stop::fire);
    }

    private void refresh() {
        while (selectNow(stop.awaiting()) == NONE) {
            Held outer = cacher.hold();
            try (var _ = store.holdWrite()) {
                firstRefresh.run(ready::done);
                outer.close();
            }
            sleep(Duration.ZERO);
        }
    }

    private void add() {
        try (var _ = store.holdWrite()) {
            if (!fixed) cacher.hold().close();
        }
        if (fixed) cacher.hold().close();
    }
}
