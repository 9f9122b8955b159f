package dev.weft.internal.task;

/** Unwinds a task that cancellation cannot reach, once shutdown has proven that its wait will never end. */
public final class WaitAborted extends Error {
    private static final long serialVersionUID = 1;

    public WaitAborted(String what) {
        super(what + ", a wait that nothing could end while its scheduler was shutting down");
    }
}
