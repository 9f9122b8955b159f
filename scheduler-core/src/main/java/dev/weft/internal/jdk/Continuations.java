package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** The JDK's bare continuations, through method handles so that Weft compiles with {@code --release}. */
public final class Continuations {
    private static final String PACKAGE = "jdk.internal.vm";

    private Continuations() {}

    /** Throws an IllegalStateException that says what to do, unless the other methods will work. */
    public static void require() {
        boolean granted = JdkPackages.hasFlag() || isExported();
        @Nullable Throwable mismatch = null;
        try {
            if (granted) MethodHandles.lookup().ensureInitialized(Internals.class);
        } catch (IllegalAccessException | LinkageError e) {
            mismatch = e;
        }
        if (granted && mismatch == null) mismatch = SelfTest.OF_CONTINUATIONS.fault();
        new JdkAccess("continuation", "--add-opens", "java.lang", granted, mismatch).require();
    }

    /** This backend needs only public methods, so a JVM that exports their package can do without the flag. */
    private static boolean isExported() {
        return Thread.class.getModule().isExported(PACKAGE, Continuations.class.getModule());
    }

    /** Returns a continuation that has not run yet. */
    public static Object create(Runnable body) {
        try {
            return (Object) Internals.CREATE.invokeExact(body);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Runs a continuation until it suspends or ends. */
    public static void run(Object continuation) {
        try {
            Internals.RUN.invokeExact(continuation);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /** Suspends the running continuation. Throws IllegalStateException if a native frame pins it. */
    public static void suspend() {
        try {
            Internals.SUSPEND.invokeExact();
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    /**
     * Returns a suspended continuation's stack. The walk mounts it, so running it meanwhile throws: call this on its
     * carrier, or while the carrier is kept from resuming it.
     */
    public static StackTraceElement[] stackOf(Object continuation) {
        try {
            return (StackTraceElement[]) Internals.STACK.invokeExact(continuation);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    private static final class Internals {
        static final MethodHandle CREATE;
        static final MethodHandle RUN;
        static final MethodHandle SUSPEND;
        static final MethodHandle STACK;

        static {
            try {
                if (!isExported()) JdkPackages.open(PACKAGE);
                var lookup = MethodHandles.lookup();
                Class<?> type = Class.forName(PACKAGE + ".Continuation");
                Class<?> scopeType = Class.forName(PACKAGE + ".ContinuationScope");
                Object scope = scopeType.getConstructor(String.class).newInstance("weft");
                CREATE = lookup.findConstructor(type, methodType(void.class, scopeType, Runnable.class))
                        .bindTo(scope)
                        .asType(methodType(Object.class, Runnable.class));
                RUN = lookup.findVirtual(type, "run", methodType(void.class))
                        .asType(methodType(void.class, Object.class));
                SUSPEND = lookup.findStatic(type, "yield", methodType(boolean.class, scopeType))
                        .bindTo(scope)
                        .asType(methodType(void.class));
                STACK = lookup.findVirtual(type, "getStackTrace", methodType(StackTraceElement[].class))
                        .asType(methodType(StackTraceElement[].class, Object.class));
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(PACKAGE + ".Continuation has changed", e);
            }
        }
    }
}
