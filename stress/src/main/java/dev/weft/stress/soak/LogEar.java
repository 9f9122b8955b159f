package dev.weft.stress.soak;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.filter.Filter;
import ch.qos.logback.core.spi.FilterReply;
import org.slf4j.LoggerFactory;

/** Hears the failures of debts that Weft logs, and keeps them out of the soak's output. */
final class LogEar extends Filter<ILoggingEvent> {
    private LogEar() {}

    static void install() {
        var root = (Logger) LoggerFactory.getLogger(org.slf4j.Logger.ROOT_LOGGER_NAME);
        root.iteratorForAppenders().next().addFilter(new LogEar());
    }

    @Override
    public FilterReply decide(ILoggingEvent event) {
        boolean expected = event.getThrowableProxy() instanceof ThrowableProxy proxy && Debt.hear(proxy.getThrowable());
        return expected ? FilterReply.DENY : FilterReply.NEUTRAL;
    }
}
