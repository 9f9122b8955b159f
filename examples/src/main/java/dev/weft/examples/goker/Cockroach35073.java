package dev.weft.examples.goker;

import dev.weft.chan.Chan;
import dev.weft.sync.WaitGroup;
import java.util.concurrent.atomic.AtomicBoolean;

/** The consumer of a full channel ends without telling the producers or making room for them. */
final class Cockroach35073 extends Kernel {
    private static final int CAPACITY = 16;

    private final Chan<String> rows = Chan.<String>buffered(CAPACITY).named("rows");
    private final AtomicBoolean open = new AtomicBoolean(true);

    @Override
    void main() {
        for (int row = 0; row < CAPACITY; row++) push();
        new WaitGroup().named("pushers").go("pusher", this::push);
        var outboxes = new WaitGroup().named("outboxes");
        outboxes.go("outbox", this::closeOutbox);
        outboxes.await();
        push();
    }

    private void push() {
        if (open.get()) rows.send("row");
    }

    private void closeOutbox() {
        if (!fixed) return;
        open.set(false);
        rows.tryReceive(); // room for a pusher that has already seen "open"
    }
}
