package dev.weft.net;

import dev.weft.spi.PolledChannel;
import java.io.IOException;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Closes a transport whose socket was collected while open, as the JDK does for its own. Whoever opens the next socket
 * does the work. A Cleaner's thread would count as a possible waker, and so prevent every deadlock verdict.
 */
final class Forgotten extends PhantomReference<Object> {
    private static final ReferenceQueue<Object> COLLECTED = new ReferenceQueue<>();
    private static final Set<Forgotten> OPEN = ConcurrentHashMap.newKeySet();

    private final Transport transport;

    private Forgotten(Object owner, Transport transport) {
        super(owner, COLLECTED);
        this.transport = transport;
    }

    /** Between enter and exit, like {@link #dismiss}. */
    static Forgotten watch(Object owner, Transport transport) {
        var watch = new Forgotten(owner, transport);
        OPEN.add(watch);
        return watch;
    }

    void dismiss() {
        OPEN.remove(this);
        clear();
    }

    static void closeAll() {
        PolledChannel.enter();
        try {
            while (COLLECTED.poll() instanceof Forgotten forgotten) forgotten.close();
        } finally {
            PolledChannel.exit();
        }
    }

    private void close() {
        try {
            transport.close();
        } catch (IOException _) {
            // Nobody is left to tell.
        }
    }
}
