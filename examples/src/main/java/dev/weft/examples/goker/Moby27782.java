package dev.weft.examples.goker;

import static dev.weft.Weft.go;
import static dev.weft.Weft.sleep;
import static dev.weft.chan.Select.NONE;
import static dev.weft.chan.Select.select;
import static dev.weft.chan.Select.selectNow;
import static java.time.Duration.ofNanos;

import dev.weft.chan.Chan;
import dev.weft.chan.Signal;
import dev.weft.sync.Cond;
import dev.weft.sync.Mutex;
import dev.weft.sync.Once;
import java.util.HashSet;
import java.util.Set;

/** When its log is closed, a follower waits on a condition that nothing signals, and so never stops its source. */
final class Moby27782 extends Kernel {
    private final Chan<String> events = Chan.<String>unbuffered().named("events");
    private final Signal logClosed = new Signal().named("log closed");
    private final Once closeLog = new Once().named("close log");
    private final Signal done = new Signal().named("done");

    private final Mutex watcher = new Mutex().named("watcher");
    private final Cond watchRemoved = new Cond(watcher).named("watch removed");
    private final boolean watching = true; // only a kind of event that the source never makes would clear it

    // The original races on its set of readers. Without a lock, no operation would lie between the spawn and the scan.
    private final Mutex readersLock = new Mutex().named("readers");
    private final Set<String> readers = new HashSet<>();

    @Override
    void main() {
        go("init", () -> {
            go("follower", this::follow);
            try (var _ = readersLock.hold()) {
                if (readers.remove("follower")) closeLog.run(logClosed::fire);
            }
        });
    }

    private void follow() {
        try (var _ = readersLock.hold()) {
            readers.add("follower");
        }
        go("source", this::produce);
        sleep(ofNanos(300));
        var closing = logClosed.awaiting();
        select(events.receiving(), closing);
        if (closing.won() && !fixed) removeWatch();
        done.fire();
    }

    private void removeWatch() {
        try (var _ = watcher.hold()) {
            while (watching) watchRemoved.await();
        }
    }

    private void produce() {
        var ended = done.awaiting();
        while (selectNow(ended) == NONE) {
            sleep(ofNanos(300));
            select(events.sending("write"), ended);
            if (ended.won()) break;
        }
        events.close();
    }
}
