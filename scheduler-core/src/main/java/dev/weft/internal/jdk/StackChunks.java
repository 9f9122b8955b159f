package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** Reads the object in which the JVM keeps the top frames of an unmounted virtual thread. Needs the JVM flag. */
final class StackChunks {
    /** Every chunk that holds frames is longer than this, and its fields lie within it. */
    static final int READABLE_BYTES = 64;

    private static final MethodHandle CHUNK_OF;
    private static final MethodHandle BYTE_AT;

    static {
        try {
            var inThread = JdkPackages.lookupIn("java.lang.VirtualThread");
            var inContinuation = JdkPackages.lookupIn("jdk.internal.vm.Continuation");
            Class<?> continuation = inContinuation.lookupClass();
            CHUNK_OF = MethodHandles.filterReturnValue(
                            inThread.findGetter(inThread.lookupClass(), "cont", continuation),
                            inContinuation.findGetter(
                                    continuation, "tail", Class.forName("jdk.internal.vm.StackChunk")))
                    .asType(methodType(Object.class, Thread.class));
            var inUnsafe = JdkPackages.lookupIn("jdk.internal.misc.Unsafe");
            Class<?> unsafe = inUnsafe.lookupClass();
            BYTE_AT = inUnsafe.findVirtual(unsafe, "getByte", methodType(byte.class, Object.class, long.class))
                    .bindTo(unsafe.getMethod("getUnsafe").invoke(null));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("jdk.internal.vm.Continuation or StackChunk has changed", e);
        }
    }

    private StackChunks() {}

    /** Returns a byte of the thread's chunk, or zero if it has none. The offset must be below {@link #READABLE_BYTES}. */
    static byte byteAt(Thread virtual, int offset) {
        try {
            Object chunk = (Object) CHUNK_OF.invokeExact(virtual);
            return chunk == null ? 0 : (byte) BYTE_AT.invokeExact(chunk, (long) offset);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }
}
