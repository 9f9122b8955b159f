package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * Keeps a virtual thread on its carrier, so that it waits for a lock as a platform thread does. Sections nest. Without
 * the JVM flag there is no carrier of Weft's to protect, and nothing happens.
 */
public final class Pinning {
    private static final String PACKAGE = "jdk.internal.vm";
    private static final MethodHandle PIN = find("pin");
    private static final MethodHandle UNPIN = find("unpin");

    private Pinning() {}

    private static MethodHandle find(String name) {
        if (!VirtualThreads.USABLE) return MethodHandles.empty(methodType(void.class));
        try {
            JdkPackages.open(PACKAGE);
            Class<?> type = Class.forName(PACKAGE + ".Continuation");
            return MethodHandles.lookup().findStatic(type, name, methodType(void.class));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(PACKAGE + ".Continuation has changed", e);
        }
    }

    public static void pin() {
        try {
            PIN.invokeExact();
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }

    public static void unpin() {
        try {
            UNPIN.invokeExact();
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }
}
