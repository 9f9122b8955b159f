package dev.weft.internal.util;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.slf4j.helpers.NOPLoggerFactory;
import org.slf4j.helpers.SubstituteLoggerFactory;

/** Gets messages out in order, through SLF4J if it can. Its callers never wait, switch or run a logger's code. */
public final class Log {
    // A logger takes locks that a parked task may hold. So one thread empties the queue, and starts another for each
    // call of the logger. While such a call is stuck, messages go straight to the process's standard error, bypassing
    // System.err and its lock.
    private static final String LOGGER = "dev.weft";
    private static final long LOOK_EVERY_MILLIS = 50;
    private static final int LOOKS_WHILE_BLOCKED = 10;
    private static final int LOOKS_WHILE_BUSY = 100;
    private static final long FLUSH_NANOS = 6_000_000_000L;

    private record Entry(
            Level level, String message, @Nullable Throwable failure) {
        String asText() {
            var text = new StringWriter();
            var out = new PrintWriter(text);
            out.println(level + " " + LOGGER + ": " + message);
            if (failure != null) failure.printStackTrace(out);
            return text.toString();
        }
    }

    private static final Queue<Entry> QUEUE = new ConcurrentLinkedQueue<>(); // an entry stays until it is out
    private static final AtomicBoolean DRAINING = new AtomicBoolean();
    private static @Nullable Thread lastCall; // belongs to whoever set DRAINING

    /** Also belongs to whoever set DRAINING. It stays only while messages wait, since it keeps Weft's class loader. */
    private static @Nullable Thread exitHook;

    private Log() {}

    /** Initializes this class while there is room: a full heap would fail that for good. */
    public static void prepare() {}

    public static void warn(String message) {
        add(new Entry(Level.WARN, message, null));
    }

    public static void error(String message) {
        add(new Entry(Level.ERROR, message, null));
    }

    public static void error(String message, Throwable failure) {
        add(new Entry(Level.ERROR, message, failure));
    }

    private static void add(Entry entry) {
        QUEUE.add(entry);
        drainSoon();
    }

    private static void drainSoon() {
        if (QUEUE.isEmpty() || !DRAINING.compareAndSet(false, true)) return;
        try {
            if (exitHook == null) exitHook = addExitHook();
            OwnThread.service("weft-log", Log::drain).start();
        } catch (OutOfMemoryError _) {
            // The next message, or the JVM's exit, tries again.
            DRAINING.set(false);
        }
    }

    private static void drain() {
        try {
            for (Entry entry = QUEUE.peek(); entry != null; entry = QUEUE.peek()) {
                try {
                    if (!offerToLogger(entry)) writeDirectly(entry);
                } finally {
                    QUEUE.remove();
                }
            }
        } finally {
            Thread hook = exitHook;
            exitHook = null;
            DRAINING.set(false);
            drainSoon(); // first, so that a message that has just come is never without a hook
            if (hook != null) removeExitHook(hook);
        }
    }

    private static @Nullable Thread addExitHook() {
        try {
            Thread hook = OwnThread.service("weft-log-flush", Log::flush);
            Runtime.getRuntime().addShutdownHook(hook);
            return hook;
        } catch (IllegalStateException _) {
            return null; // the JVM is exiting already
        }
    }

    private static void removeExitHook(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException _) {
            // The JVM is exiting already.
        }
    }

    /** Returns false if the logger is stuck or broken. One that was stuck still gets the message when it comes free. */
    private static boolean offerToLogger(Entry entry) {
        if (lastCall != null && lastCall.isAlive()) return false;
        var logged = new AtomicBoolean();
        try {
            Thread call = OwnThread.service("weft-logger", () -> {
                callLogger(entry);
                logged.set(true);
            });
            call.setUncaughtExceptionHandler(
                    (_, broken) -> writeDirectly(new Entry(Level.ERROR, "Logging failed", broken)));
            lastCall = call;
            call.start();
            for (int looks = 0, blocked = 0; call.isAlive() && looks < LOOKS_WHILE_BUSY; looks++) {
                call.join(LOOK_EVERY_MILLIS);
                blocked = call.getState() == Thread.State.RUNNABLE ? 0 : blocked + 1;
                if (blocked == LOOKS_WHILE_BLOCKED) break;
            }
        } catch (InterruptedException | OutOfMemoryError _) {
            // The direct way needs no thread and no waiting.
        }
        return logged.get();
    }

    private static void callLogger(Entry entry) {
        ILoggerFactory factory = LoggerFactory.getILoggerFactory();
        if (factory instanceof NOPLoggerFactory || factory instanceof SubstituteLoggerFactory) {
            System.err.print(entry.asText());
            System.err.flush();
            return;
        }
        // Only calls that slf4j-api 1.7 has too, since the application chooses the version.
        Logger logger = factory.getLogger(LOGGER);
        if (entry.level() == Level.ERROR) logger.error(entry.message(), entry.failure());
        else logger.warn(entry.message());
    }

    private static void writeDirectly(Entry entry) {
        Charset charset = Charset.forName(System.getProperty("stderr.encoding", "UTF-8"), Charset.defaultCharset());
        try {
            // Never closed: that would close the process's standard error.
            new FileOutputStream(FileDescriptor.err).write(entry.asText().getBytes(charset));
        } catch (IOException _) {
            // There is nowhere left to say so.
        }
    }

    /** Waits some seconds for the queue to empty. Our threads are daemons, so an exit would lose the last messages. */
    public static void flush() {
        drainSoon();
        long giveUp = System.nanoTime() + FLUSH_NANOS;
        while (!QUEUE.isEmpty() && giveUp - System.nanoTime() > 0) LockSupport.parkNanos(1_000_000);
    }
}
