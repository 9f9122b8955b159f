package dev.weft.internal.jdk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.locks.LockSupport;

/**
 * Starts the JDK's socket pollers before any task does. They are virtual threads, so one that a task started would
 * inherit the task's executor, and count as a thread that may yet wake the run.
 */
public final class SocketPollers {
    private SocketPollers() {}

    /** On a carrier, before its first task. Needs {@link VirtualThreads#require}. */
    public static void start() {
        try {
            Class.forName("sun.nio.ch.Poller");
        } catch (ClassNotFoundException e) {
            VirtualThreads.refuse(e);
        }
        // Since JDK 26 each carrier can have a poller of its own. An untested JDK might make that the default.
        if ("3".equals(System.getProperty("jdk.pollerMode")) || !SelfTest.IS_TESTED_JDK) waitOnceForInput();
    }

    /** The first read that has to wait on a carrier starts that carrier's poller. */
    private static void waitOnceForInput() {
        try {
            Pipe pipe = Pipe.open();
            try (Pipe.SourceChannel source = pipe.source()) {
                SteppedThread reader;
                try (var _ = pipe.sink()) {
                    reader = new SteppedThread(() -> readToEnd(source));
                    reader.run();
                }
                // Unparking it here spares a wait for the poller, which needs a free carrier of the JDK's.
                Experiments.await(
                        () -> {
                            LockSupport.unpark(reader.thread);
                            reader.step();
                            return !reader.thread.isAlive();
                        },
                        "a read ends when its pipe is closed");
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Could not open a pipe to start the JDK's socket poller", e);
        }
    }

    private static void readToEnd(Pipe.SourceChannel source) {
        try {
            source.read(ByteBuffer.allocate(1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
