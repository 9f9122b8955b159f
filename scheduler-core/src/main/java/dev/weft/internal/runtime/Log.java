package dev.weft.internal.runtime;

import dev.weft.internal.engine.OwnThread;
import org.slf4j.LoggerFactory;

/** Logs from a thread of its own, since a logger takes locks that a parked task may hold. */
final class Log {
    private Log() {}

    static void warn(String message) {
        elsewhere(() -> LoggerFactory.getLogger("dev.weft").warn("{}", message));
    }

    static void error(String message, Throwable failure) {
        elsewhere(() -> LoggerFactory.getLogger("dev.weft").error("{}", message, failure));
    }

    private static void elsewhere(Runnable logging) {
        new OwnThread(OwnThread.WEFT, "weft-log", 0, logging).start();
    }
}
