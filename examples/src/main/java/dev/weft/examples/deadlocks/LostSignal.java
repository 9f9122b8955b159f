package dev.weft.examples.deadlocks;

import static dev.weft.Weft.go;

import dev.weft.Scheduler;
import dev.weft.Task;
import dev.weft.examples.DeadlockExample;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import picocli.CommandLine.Command;

/** A Cond forgets a signal that nobody is waiting for. The cure: wait only while the condition is false. */
@Command(name = "lost-signal", description = "Deadlock: a Cond is signalled before anyone waits on it.")
public final class LostSignal extends DeadlockExample {
    private boolean baked;

    @Override
    protected void run(Scheduler.Builder scheduler) {
        scheduler.run(() -> {
            var oven = new Mutex().named("oven");
            var breadReady = new Cond(oven).named("bread-ready");

            Task baker = go("baker", () -> {
                try (var _ = oven.hold()) {
                    baked = true;
                    breadReady.signal();
                }
            });
            baker.join(); // makes the unlucky timing certain: the signal comes first

            try (var _ = oven.hold()) {
                if (fixed) {
                    while (!baked) breadReady.await();
                } else {
                    breadReady.await();
                }
                System.out.println("the bread is ready");
            }
        });
    }
}
