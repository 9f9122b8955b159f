/** Weft's scheduler: tasks on one carrier thread or on OS threads, and the seam that primitives are built on. */
@SuppressWarnings("module") // the test kit is built after this module
module dev.weft {
    requires static java.management;
    requires static jdk.jfr;
    requires static org.jspecify;
    requires org.slf4j;

    exports dev.weft;
    exports dev.weft.diagnostics;
    exports dev.weft.spi;
    exports dev.weft.internal.hooks to
            dev.weft.test;
    exports dev.weft.internal.sim to
            dev.weft.test;
}
