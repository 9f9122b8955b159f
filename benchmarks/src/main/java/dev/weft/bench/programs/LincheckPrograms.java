package dev.weft.bench.programs;

import java.util.concurrent.atomic.AtomicInteger;
import org.jetbrains.lincheck.Lincheck;

/**
 * {@link PlainLocks} under Lincheck's model checker. Each search first instruments classes for seconds, so one search
 * runs on, and a batch is the wait for its next schedules.
 */
final class LincheckPrograms implements Programs {
    @Override
    public void serve(Cell cell, Session session) throws InterruptedException {
        var right = new AtomicInteger();
        Thread search = Thread.ofPlatform()
                .daemon()
                .start(() -> Lincheck.runConcurrentTest(Integer.MAX_VALUE, () -> {
                    if (!PlainLocks.losesNoUpdate()) {
                        throw new IllegalStateException("An update was lost");
                    }
                    right.incrementAndGet();
                }));
        while (session.nextBatch()) {
            int before = right.get();
            while (right.get() - before < cell.operations() && search.isAlive()) {
                Thread.sleep(1);
            }
            session.report(Math.min(right.get() - before, cell.operations()));
        }
    }
}
