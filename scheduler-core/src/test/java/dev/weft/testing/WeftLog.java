package dev.weft.testing;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.LoggerFactory;

/** Collects what Weft logs while this is open, in place of printing it. */
public final class WeftLog implements AutoCloseable {
    private static final Duration LIMIT = Duration.ofSeconds(30);

    private final Logger logger = (Logger) LoggerFactory.getLogger("dev.weft");
    private final List<String> messages = new CopyOnWriteArrayList<>();
    private final AppenderBase<ILoggingEvent> appender = new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
            if (event.getLoggerName().equals(logger.getName())) messages.add(event.getFormattedMessage());
        }
    };

    public WeftLog() {
        appender.start();
        logger.addAppender(appender);
        logger.setAdditive(false);
    }

    /** Returns the messages so far that contain the text. */
    public List<String> containing(String text) {
        return messages.stream().filter(message -> message.contains(text)).toList();
    }

    /** Returns the first message that contains the text, once there is one. */
    public String await(String text) {
        long start = System.nanoTime();
        while (containing(text).isEmpty()) {
            if (System.nanoTime() - start > LIMIT.toNanos()) {
                throw new AssertionError("nothing with <" + text + "> was logged, only " + messages);
            }
            LockSupport.parkNanos(5_000_000);
        }
        return containing(text).getFirst();
    }

    @Override
    public void close() {
        logger.setAdditive(true);
        logger.detachAppender(appender);
    }
}
