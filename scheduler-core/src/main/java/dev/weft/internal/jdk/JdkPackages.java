package dev.weft.internal.jdk;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandles;

/** Opens the packages of {@code java.base} to Weft. The one flag, which opens {@code java.lang}, reaches them all. */
final class JdkPackages {
    private static final Module BASE = Thread.class.getModule();
    private static final Module WEFT = JdkPackages.class.getModule();

    private JdkPackages() {}

    /** Returns whether the JVM was started with the flag. */
    static boolean hasFlag() {
        return BASE.isOpen("java.lang", WEFT);
    }

    /**
     * Returns a lookup with private access to a class of {@code java.base}, and opens the class's package for that.
     *
     * @throws ReflectiveOperationException if the flag is missing, or this JDK has no such class
     */
    static MethodHandles.Lookup lookupIn(String className) throws ReflectiveOperationException {
        Class<?> type = Class.forName(className, false, null);
        open(type.getPackageName());
        return MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    }

    /** Opens a package to Weft's module. Throws if the flag is missing. */
    static void open(String packageName) throws ReflectiveOperationException {
        if (BASE.isOpen(packageName, WEFT)) return;
        var addOpens = MethodHandles.privateLookupIn(Module.class, MethodHandles.lookup())
                .findVirtual(Module.class, "implAddOpens", methodType(void.class, String.class, Module.class));
        try {
            addOpens.invokeExact(BASE, packageName, WEFT);
        } catch (Throwable e) {
            throw JdkAccess.unchecked(e);
        }
    }
}
