package dev.weft.internal.runtime;

import dev.weft.Backend;
import dev.weft.Task;
import dev.weft.internal.hooks.Trace;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Locale;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a builder collects. Each scheduler gets a copy, which nobody changes. */
public final class Settings implements Cloneable {
    private static final String BACKEND_PROPERTY = "weft.backend";

    public @Nullable String name;
    public @Nullable Backend backend;
    public @Nullable ThreadFactory threadFactory;
    public @Nullable InstantSource clock;
    public @Nullable BiConsumer<Task, Throwable> onFailure;

    /** Every decorator that was given, as one. */
    @Nullable
    UnaryOperator<Runnable> decorator;

    public boolean failOnSuspicion;
    public Duration shutdownGrace = Duration.ofSeconds(5);

    /** The watchdog's thresholds; null to leave each to its system property. */
    public @Nullable Duration suspicionThreshold;

    public @Nullable Duration stallThreshold;
    public @Nullable Duration longParkThreshold;

    /** Whether a simulation's reports say where tasks were started and locks were taken. It costs a stack walk each. */
    boolean recordCallSites;

    /** Where its trace goes: to a file, or to whoever holds the trace. With neither, the system property decides. */
    public @Nullable Path traceFile;

    @Nullable
    Trace trace;

    /** How many events a trace keeps; zero to leave that to the system property. */
    public int traceEvents;

    /** Zero for the backend's default. */
    public long stackSize;

    /** Makes the defaults. */
    public Settings() {}

    /** Adds a decorator, whose wrappers go inside those of the earlier ones. */
    public void addDecorator(UnaryOperator<Runnable> inner) {
        decorator = decorator == null ? inner : DecoratedWork.nest(decorator, inner);
    }

    Settings copy() {
        try {
            return (Settings) super.clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns the builder's backend; or threads, given a factory; or the system property's; or the default. */
    Backend chosenBackend() {
        if (backend != null) return backend;
        if (threadFactory != null) return Backend.THREADS;
        String wanted = System.getProperty(BACKEND_PROPERTY, Backend.VIRTUAL.name());
        try {
            return Backend.valueOf(wanted.strip().toUpperCase(Locale.ROOT));
        } catch (IllegalArgumentException _) {
            throw new IllegalArgumentException("Unknown backend " + Text.quote(wanted) + " in -D" + BACKEND_PROPERTY
                    + ". Use virtual, continuation or threads.");
        }
    }
}
