package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ForkJoinPool;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lists what can run code in this JVM: its threads, and the callbacks that have no thread yet. The lists work only if
 * {@link #whyUnavailable} returns null. None of them is atomic, so a thread that starts or ends meanwhile may be missed.
 */
public final class JvmCensus {
    private static final @Nullable String WHY_UNAVAILABLE = probe();

    private JvmCensus() {}

    /** Returns the end of a sentence that says why nothing can be listed, or null if everything can. */
    public static @Nullable String whyUnavailable() {
        return WHY_UNAVAILABLE;
    }

    private static @Nullable String probe() {
        if (!JdkPackages.hasFlag()) {
            Module weft = JvmCensus.class.getModule();
            return "without --add-opens java.base/java.lang=" + (weft.isNamed() ? weft.getName() : "ALL-UNNAMED");
        }
        try {
            MethodHandles.lookup().ensureInitialized(Internals.class);
            if (VirtualThreads.USABLE) return Internals.TRACKS_ALL_THREADS ? null : "with -Djdk.trackAllThreads=false";
        } catch (IllegalAccessException | LinkageError _) {
            // The reason below says all that a user can act on.
        }
        return "on this JDK, " + Runtime.version();
    }

    /** Returns the live platform threads, without the JVM's hidden ones such as its compilers. */
    public static List<Thread> platformThreads() {
        try {
            return Arrays.asList((Thread[]) Internals.PLATFORM_THREADS.invokeExact());
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Returns the live virtual threads, lazily. */
    public static Stream<Thread> virtualThreads() {
        return virtualThreadsIn(Internals.ROOT_CONTAINER);
    }

    private static Stream<Thread> virtualThreadsIn(Object container) {
        try {
            List<Thread> own = ((Stream<?>) Internals.THREADS.invokeExact(container))
                    .map(Thread.class::cast)
                    .toList();
            // Asking for children goes through every container, and an executor with no threads has none. An empty
            // StructuredTaskScope can have one, which its owner opened inside it.
            boolean childless = own.isEmpty() && (Thread) Internals.OWNER.invokeExact(container) == null;
            if (childless && container != Internals.ROOT_CONTAINER) return Stream.empty();
            Stream<?> children = (Stream<?>) Internals.CHILDREN.invokeExact(container);
            return Stream.concat(own.stream().filter(Thread::isVirtual), children.flatMap(JvmCensus::virtualThreadsIn));
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Returns the class of the runnable that a platform thread was made with, or else the thread's own class. */
    public static Class<?> codeOf(Thread thread) {
        Object holder = Internals.HOLDER.get(thread);
        Object task = holder == null ? null : Internals.TASK.get(holder);
        return (task == null ? thread : task).getClass();
    }

    /** Returns the thread that holds a pool's delayed jobs, or null if the pool has had none. */
    public static @Nullable Thread delayThreadOf(ForkJoinPool pool) {
        return (Thread) Internals.DELAY_THREAD.getVolatile(pool);
    }

    /** Returns the registered shutdown hooks, or null once the JVM has begun to run them. */
    public static @Nullable List<Thread> shutdownHooks() {
        synchronized (Internals.HOOKS_LOCK) {
            var hooks = (Map<?, ?>) Internals.HOOKS.get();
            return hooks == null
                    ? null
                    : hooks.keySet().stream().map(Thread.class::cast).toList();
        }
    }

    /** Returns the names of the signals that have a handler other than the JDK's own, which only exits. */
    public static List<String> handledSignals() {
        synchronized (Internals.SIGNAL_HANDLERS) {
            return Internals.SIGNAL_HANDLERS.entrySet().stream()
                    .filter(each -> each.getValue().getClass().getNestHost() != Internals.TERMINATOR)
                    .map(each -> each.getKey().toString())
                    .toList();
        }
    }

    /** Returns the ids of the processes whose exit the JDK has yet to pass on to their {@code onExit} futures. */
    public static List<String> awaitedProcesses() {
        return Internals.PROCESS_EXITS.keySet().stream().map(Object::toString).toList();
    }

    /** Returns whether any module but the JDK's may use native code, which can call back on a thread of its own. */
    public static boolean hasNativeAccess() {
        Module weft = JvmCensus.class.getModule();
        Stream<Module> named = Stream.of(ModuleLayer.boot(), weft.getLayer())
                .filter(Objects::nonNull)
                .flatMap(layer -> layer.modules().stream())
                .filter(module -> !module.getName().startsWith("java.")
                        && !module.getName().startsWith("jdk."));
        // One flag stands for all unnamed modules.
        return Internals.NATIVE_ACCESS_UNRECORDED
                || ClassLoader.getSystemClassLoader().getUnnamedModule().isNativeAccessEnabled()
                || named.anyMatch(Module::isNativeAccessEnabled);
    }

    private static final class Internals {
        static final MethodHandle PLATFORM_THREADS;
        static final MethodHandle THREADS;
        static final MethodHandle CHILDREN;
        static final MethodHandle OWNER;
        static final Object ROOT_CONTAINER;
        static final boolean TRACKS_ALL_THREADS;
        static final VarHandle HOLDER;
        static final VarHandle TASK;
        static final VarHandle DELAY_THREAD;
        static final VarHandle HOOKS;
        static final Class<?> HOOKS_LOCK;
        static final Map<?, ?> SIGNAL_HANDLERS;
        static final Class<?> TERMINATOR;
        static final Map<?, ?> PROCESS_EXITS;

        /** With {@code --illegal-native-access=allow} the JDK does not note which modules use native code. */
        static final boolean NATIVE_ACCESS_UNRECORDED;

        static {
            try {
                var lookup = JdkPackages.lookupIn("java.lang.Thread");
                PLATFORM_THREADS = lookup.findStatic(Thread.class, "getAllThreads", methodType(Thread[].class));
                HOLDER = field("java.lang.Thread", "holder");
                TASK = field("java.lang.Thread$FieldHolder", "task");
                DELAY_THREAD = field("java.util.concurrent.ForkJoinPool", "delayScheduler");

                var inContainer = JdkPackages.lookupIn("jdk.internal.vm.ThreadContainer");
                Class<?> container = inContainer.lookupClass();
                var listing = methodType(Stream.class, Object.class);
                THREADS = inContainer
                        .findVirtual(container, "threads", methodType(Stream.class))
                        .asType(listing);
                CHILDREN = inContainer
                        .findVirtual(container, "children", methodType(Stream.class))
                        .asType(listing);
                OWNER = inContainer
                        .findVirtual(container, "owner", methodType(Thread.class))
                        .asType(methodType(Thread.class, Object.class));
                ROOT_CONTAINER = call("jdk.internal.vm.ThreadContainers", "root");
                TRACKS_ALL_THREADS = (Boolean) call("jdk.internal.vm.ThreadContainers", "trackAllThreads");

                HOOKS_LOCK = Class.forName("java.lang.ApplicationShutdownHooks");
                HOOKS = field(HOOKS_LOCK.getName(), "hooks");
                SIGNAL_HANDLERS = (Map<?, ?>)
                        field("jdk.internal.misc.Signal", "handlers").get();
                TERMINATOR = Class.forName("java.lang.Terminator");
                PROCESS_EXITS = (Map<?, ?>)
                        field("java.lang.ProcessHandleImpl", "completions").get();
                NATIVE_ACCESS_UNRECORDED = call("jdk.internal.module.ModuleBootstrap", "illegalNativeAccess")
                        .toString()
                        .equals("ALLOW");
            } catch (Throwable e) {
                throw new LinkageError("The JDK's lists of threads or hooks have changed", e);
            }
        }

        private static VarHandle field(String className, String name) throws ReflectiveOperationException {
            var lookup = JdkPackages.lookupIn(className);
            return lookup.unreflectVarHandle(lookup.lookupClass().getDeclaredField(name));
        }

        private static Object call(String className, String name) throws Throwable {
            var lookup = JdkPackages.lookupIn(className);
            return lookup.unreflect(lookup.lookupClass().getDeclaredMethod(name))
                    .invoke();
        }
    }
}
