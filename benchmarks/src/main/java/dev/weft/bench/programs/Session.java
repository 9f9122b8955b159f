package dev.weft.bench.programs;

import dev.weft.internal.engine.ContinuationEngine;
import dev.weft.internal.engine.VirtualEngine;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a cell's program running on a thread of its own and lets the measuring thread ask it for one batch at a time,
 * so that no figure includes starting or stopping a scheduler.
 */
final class Session {
    // The two sides take turns, and the semaphores publish the plain fields from one to the other.
    private final Semaphore asked = new Semaphore(0);
    private final Semaphore answered = new Semaphore(0);
    private final Cell cell;
    private boolean finished;
    private int verified;
    private @Nullable Throwable failure;

    private Session(Cell cell) {
        this.cell = cell;
    }

    /** Returns once the program has built what its batches share, such as a ring or its connections. */
    static Session start(Cell cell) {
        var session = new Session(cell);
        Thread.ofPlatform().daemon().name("program").start(session::serve);
        session.awaitAnswer();
        return session;
    }

    void runBatch() {
        asked.release();
        awaitAnswer();
        cell.check(verified);
    }

    /** Lets the program's main task return, and waits for its scheduler to stop. */
    void finish() {
        finished = true;
        asked.release();
        awaitAnswer();
    }

    /** For the program: says that it is ready, and waits. False when no more batches are wanted. */
    boolean nextBatch() {
        answered.release();
        asked.acquireUninterruptibly();
        return !finished;
    }

    /** For the program: the number of operations in the batch that came out right. */
    void report(int verified) {
        this.verified = verified;
    }

    private void awaitAnswer() {
        answered.acquireUninterruptibly();
        if (failure != null) {
            throw new IllegalStateException(cell + " failed", failure);
        }
    }

    private void serve() {
        try {
            programs().serve(cell, this);
        } catch (Throwable e) {
            failure = e;
        }
        answered.release();
    }

    private Programs programs() {
        return switch (cell.contender()) {
            case CONTINUATION, VIRTUAL, PARALLEL, THREADS ->
                cell.workload().section() == Workload.Section.KIT ? new KitPrograms() : new WeftPrograms();
            case KOTLIN, KOTLIN2 -> new KotlinPrograms();
            case JOX, JOX2 -> new JoxPrograms();
            case JDK_VIRTUAL, JDK2 -> new JdkPrograms(Thread.ofVirtual().factory());
            case JDK_PLATFORM -> new JdkPrograms(Thread.ofPlatform().daemon().factory());
            case LINCHECK -> new LincheckPrograms();
            case BARE_CONTINUATION -> new BarePrograms(new ContinuationEngine());
            case BARE_VIRTUAL -> new BarePrograms(new VirtualEngine());
            case GO1, GO2 -> throw new IllegalArgumentException("There is no JVM program for " + cell);
        };
    }
}
