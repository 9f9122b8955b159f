package dev.weft.internal.jdk;

import java.lang.invoke.VarHandle;
import java.util.LinkedHashMap;

/** Reads what a {@link LinkedHashMap} does not tell. It needs the JVM flag. */
public final class LinkedMaps {
    private static final VarHandle ACCESS_ORDER;

    static {
        try {
            ACCESS_ORDER = JdkPackages.lookupIn(LinkedHashMap.class.getName())
                    .findVarHandle(LinkedHashMap.class, "accessOrder", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Weft does not know this JDK's LinkedHashMap", e);
        }
    }

    private LinkedMaps() {}

    /** Returns whether using an entry moves it to the end, as in a cache of the recently used. */
    @SuppressWarnings("NonApiType") // only this class has an access order
    public static boolean isAccessOrdered(LinkedHashMap<?, ?> map) {
        return (boolean) ACCESS_ORDER.get(map);
    }
}
