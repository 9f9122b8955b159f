package dev.weft.spi;

import dev.weft.internal.launch.ExitHook;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tells a scheduler's primitives that the JVM has begun to shut down. */
public final class JvmShutdown {
    private JvmShutdown() {}

    /**
     * Returns the one listener of this type that the calling task's scheduler has, and makes it on the first call. When
     * the JVM begins to shut down, the action is given the listener, on any thread and at least once. The JVM is then
     * held until the scheduler has ended, for one grace period at most. A simulation never runs the action.
     *
     * @throws IllegalStateException outside a task
     */
    public static <T> T listener(Class<T> type, Supplier<? extends T> maker, Consumer<? super T> action) {
        return ExitHook.listenerOfCaller(
                Objects.requireNonNull(type, "the listener's type is null"),
                Objects.requireNonNull(maker, "the listener's maker is null"),
                Objects.requireNonNull(action, "the listener's action is null"));
    }
}
