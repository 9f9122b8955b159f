package dev.weft.internal.runtime;

import dev.weft.internal.engine.OwnThread;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads behind {@code Weft.blocking}, shared by all schedulers: an idle one if possible, else a new one, else a queue. */
final class BlockingPool {
    static final int MOST_THREADS = 64;

    private static final ThreadGroup GROUP = new ThreadGroup(OwnThread.WEFT, "weft-blocking");
    private static final AtomicInteger NUMBERS = new AtomicInteger();
    private static final Backlog BACKLOG = new Backlog();

    static final Executor THREADS = new ThreadPoolExecutor(
            0,
            MOST_THREADS,
            10,
            TimeUnit.SECONDS,
            BACKLOG,
            body -> new OwnThread(GROUP, "weft-blocking-" + NUMBERS.incrementAndGet(), 0, body),
            (call, _) -> BACKLOG.put(call));

    private BlockingPool() {}

    /** Refuses an offer that no idle thread takes, which is what makes the pool grow before it queues. */
    private static final class Backlog extends LinkedTransferQueue<Runnable> {
        private static final long serialVersionUID = 1;

        @Override
        public boolean offer(Runnable call) {
            return tryTransfer(call);
        }
    }
}
