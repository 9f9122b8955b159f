package dev.weft.internal.runtime;

/** Unwinds a task that cancellation cannot reach, once shutdown has proven that its wait will never end. */
final class WaitAborted extends Error {
    private static final long serialVersionUID = 1;

    WaitAborted(String what) {
        super(what + ", a wait that nothing could end while its scheduler was shutting down");
    }
}
