package dev.weft.internal.jdk;

import java.lang.reflect.Field;
import java.util.List;

/** Empties a platform thread's thread-locals, so that it can serve another caller next. It needs the JVM flag. */
public final class ThreadLocals {
    private static final List<Field> MAPS = findMaps();

    private ThreadLocals() {}

    /** Returns whether {@link #wipe} works in this JVM. */
    public static boolean canWipe() {
        return !MAPS.isEmpty();
    }

    /** Forgets every thread-local of the calling thread. */
    public static void wipe() {
        try {
            for (Field map : MAPS) map.set(Thread.currentThread(), null);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static List<Field> findMaps() {
        try {
            // A JDK without this field keeps its cache of native buffers among the others, where a wipe would leak it.
            var _ = Class.forName("java.lang.Thread$FieldHolder").getDeclaredField("terminatingThreadLocals");
            List<Field> maps = List.of(
                    Thread.class.getDeclaredField("threadLocals"),
                    Thread.class.getDeclaredField("inheritableThreadLocals"));
            return maps.stream().allMatch(Field::trySetAccessible) ? maps : List.of();
        } catch (ReflectiveOperationException _) {
            return List.of();
        }
    }
}
