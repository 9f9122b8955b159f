package dev.weft.internal.jdk;

/**
 * Starts the JVM-wide socket pollers before any task does. They are virtual threads, so if a task were first to block
 * on a socket they would inherit its executor, and keep Weft's class loader for good.
 */
public final class SocketPollers {
    private SocketPollers() {}

    /** On a platform thread. */
    public static void start() {
        try {
            Class.forName("sun.nio.ch.Poller");
        } catch (ClassNotFoundException e) {
            VirtualThreads.refuse(e);
        }
    }
}
