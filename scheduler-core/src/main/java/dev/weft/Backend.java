package dev.weft;

/** What tasks run on. Choose one with {@code -Dweft.backend=NAME} or {@link Scheduler.Builder#backend}. */
public enum Backend {
    /**
     * The default: virtual threads on one carrier. Sockets, {@code Thread.sleep} and JDK locks park only the task. Needs
     * {@code --add-opens java.base/java.lang=ALL-UNNAMED}.
     */
    VIRTUAL,
    /**
     * The fastest: bare continuations on one carrier. Tasks share one Thread and its thread-locals, a JDK wait stalls
     * them all, and no JDK lock, monitor or ScopedValue binding may be held across a switch. Needs the same flag as
     * {@link #VIRTUAL}.
     */
    CONTINUATION,
    /** A thread for each task, all running in parallel. Needs no flag, but without it a deadlock is only suspected. */
    THREADS,
    /**
     * Virtual threads on every core, in the JDK's own pool. It makes the promises of {@link #THREADS}, for millions of
     * tasks, so what the API says of threads mode holds here too. Needs no flag, but without it switches are slower and
     * a deadlock is only suspected.
     */
    PARALLEL
}
