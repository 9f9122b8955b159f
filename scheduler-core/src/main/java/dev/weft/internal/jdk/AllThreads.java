package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.stream.Stream;

/** Lists the JVM's threads without stopping any or reading a stack. */
public final class AllThreads {
    private static final boolean SEES_VIRTUAL = seesVirtual();

    private AllThreads() {}

    private static boolean seesVirtual() {
        try {
            if (JdkPackages.hasFlag()) MethodHandles.lookup().ensureInitialized(Internals.class);
            return JdkPackages.hasFlag();
        } catch (IllegalAccessException | LinkageError _) {
            return false;
        }
    }

    /** Returns the live platform threads. */
    public static Stream<Thread> platform() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) root = root.getParent();
        for (int room = root.activeCount() + 16; ; room *= 2) {
            var threads = new Thread[room];
            int count = root.enumerate(threads);
            if (count < room) return Arrays.stream(threads, 0, count);
        }
    }

    /** Returns the virtual threads that a thread dump would show, or none without the flag. */
    public static Stream<Thread> virtual() {
        if (!SEES_VIRTUAL) return Stream.empty();
        try {
            return within(Internals.ROOT.invoke());
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static Stream<Thread> within(Object container) {
        try {
            var own = (Stream<?>) Internals.THREADS.invoke(container);
            var children = (Stream<?>) Internals.CHILDREN.invoke(container);
            return Stream.concat(
                    own.map(Thread.class::cast).filter(Thread::isVirtual), children.flatMap(AllThreads::within));
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static final class Internals {
        static final MethodHandle ROOT;
        static final MethodHandle THREADS;
        static final MethodHandle CHILDREN;

        static {
            try {
                var lookup = JdkPackages.lookupIn("jdk.internal.vm.ThreadContainers");
                Class<?> container = lookup.findClass("jdk.internal.vm.ThreadContainer");
                ROOT = lookup.findStatic(lookup.lookupClass(), "root", methodType(container));
                THREADS = lookup.findVirtual(container, "threads", methodType(Stream.class));
                CHILDREN = lookup.findVirtual(container, "children", methodType(Stream.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("jdk.internal.vm.ThreadContainers has changed", e);
            }
        }
    }
}
