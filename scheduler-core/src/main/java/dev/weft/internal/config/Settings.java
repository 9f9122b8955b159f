package dev.weft.internal.config;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.internal.trace.TraceFile;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What a builder has collected for one scheduler. Null or zero leaves a setting to its system property or its default.
 * The methods whose names begin with "chosen" return the value that applies.
 *
 * @param decorator every decorator that was given, as one
 */
public record Settings(
        @Nullable String name,
        @Nullable Backend backend,
        @Nullable ThreadFactory threadFactory,
        @Nullable InstantSource clock,
        @Nullable BiConsumer<Task, Throwable> onFailure,
        @Nullable UnaryOperator<Runnable> decorator,
        boolean failOnSuspicion,
        Duration shutdownGrace,
        @Nullable Duration suspicionThreshold,
        @Nullable Duration stallThreshold,
        @Nullable Duration longParkThreshold,
        @Nullable Path traceFile,
        int traceEvents,
        long stackSize) {
    /** The grace period of a builder that was given none. */
    public static final Duration DEFAULT_GRACE = Duration.ofSeconds(5);

    /** Returns the defaults, under a name. */
    public static Settings named(String name) {
        return new Settings(name, null, null, null, null, null, false, DEFAULT_GRACE, null, null, null, null, 0, 0);
    }

    /** Returns the builder's backend; or threads, given a factory; or the system property's; or the default. */
    public Backend chosenBackend() {
        if (backend != null) return backend;
        if (threadFactory != null) return Backend.THREADS;
        return SystemProperties.choice("weft.backend", "backend", Backend.VIRTUAL);
    }

    /** A wrong property is refused even if the builder overrides it. */
    public OnSuspicion chosenOnSuspicion() {
        OnSuspicion ofJvm = SystemProperties.choice("weft.suspicion", "value", OnSuspicion.LOG);
        return failOnSuspicion ? OnSuspicion.FAIL : ofJvm;
    }

    public Duration chosenSuspicionThreshold() {
        return threshold(suspicionThreshold, "weft.suspicion.millis");
    }

    public Duration chosenStallThreshold() {
        return threshold(stallThreshold, "weft.stall.millis");
    }

    public Duration chosenLongParkThreshold() {
        return threshold(longParkThreshold, "weft.longpark.millis");
    }

    private static Duration threshold(@Nullable Duration given, String property) {
        if (given != null) return given;
        return Duration.ofMillis(SystemProperties.number(property, "milliseconds above zero", 18, 1000));
    }

    /** Returns whether a trace is to be written to a file. */
    public boolean wantsTraceFile() {
        return traceFile != null || System.getProperty(TraceFile.PROPERTY) != null;
    }

    public int chosenTraceEvents() {
        if (traceEvents != 0) return traceEvents;
        return (int) SystemProperties.number(TraceFile.PROPERTY + ".events", "events from 1 to 999999999", 9, 200_000);
    }
}
