package dev.weft.internal.launch;

import dev.weft.internal.task.Lifecycle;
import dev.weft.internal.task.SchedulerCore;
import dev.weft.internal.task.TaskState;
import dev.weft.internal.util.Log;
import dev.weft.internal.util.OwnThread;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One scheduler's shutdown hook, which exists from the first listener until the scheduler's end. */
public final class ExitHook implements Lifecycle.Listener {
    // Adding a listener writes listeners and then reads exiting, and the hook does the reverse, so none is missed.
    // In the same way, installing writes thread and then reads removed, so no hook outlives its scheduler.
    private record Subscriber<T>(T target, Consumer<? super T> action) {
        void tell() {
            action.accept(target);
        }
    }

    private final SchedulerCore scheduler;
    private final Map<Class<?>, Subscriber<?>> listeners = new ConcurrentHashMap<>(1);
    private final AtomicReference<@Nullable Thread> thread = new AtomicReference<>();
    private volatile boolean exiting;
    private volatile boolean removed;

    public ExitHook(SchedulerCore scheduler) {
        this.scheduler = scheduler;
    }

    /** See {@link dev.weft.spi.JvmShutdown#listener}. */
    public static <T> T listenerOfCaller(Class<T> type, Supplier<? extends T> maker, Consumer<? super T> action) {
        ExitHook hook = Objects.requireNonNull(
                TaskState.ofCaller("onShutdown").core().lifecycle.listener(ExitHook.class));
        Subscriber<?> listener = hook.listeners.get(type);
        if (listener == null) listener = hook.add(type, new Subscriber<T>(maker.get(), action));
        return type.cast(listener.target());
    }

    private Subscriber<?> add(Class<?> type, Subscriber<?> fresh) {
        if (listeners.putIfAbsent(type, fresh) instanceof Subscriber<?> earlier) return earlier;
        if (!scheduler.isSimulated()) install();
        if (exiting) fresh.tell();
        return fresh;
    }

    private void install() {
        Thread hook = OwnThread.service("weft-shutdown", this::runAtExit);
        if (!thread.compareAndSet(null, hook)) return;
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException _) {
            tellListeners(); // the JVM is exiting already, and can no longer be held
        }
        if (removed) finished();
    }

    @Override
    public void finished() {
        removed = true;
        try {
            if (thread.get() instanceof Thread hook) Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException _) {
            // The JVM is exiting, and the hook is about to see the end.
        }
    }

    private void tellListeners() {
        exiting = true;
        for (Subscriber<?> listener : listeners.values()) scheduler.guarded(listener::tell);
    }

    private void runAtExit() {
        tellListeners();
        ExitDelay.awaitCleanup(scheduler);
        Log.flush();
    }
}
