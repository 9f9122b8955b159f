package dev.weft.internal.monitoring;

/** Which of the JDK's optional modules this runtime has. A class that names one must not be loaded without it. */
final class OptionalModules {
    static final boolean JFR = isReadable("jdk.jfr");
    static final boolean JMX = isReadable("java.management");

    private OptionalModules() {}

    private static boolean isReadable(String name) {
        Module module = ModuleLayer.boot().findModule(name).orElse(null);
        return module != null && OptionalModules.class.getModule().canRead(module);
    }
}
