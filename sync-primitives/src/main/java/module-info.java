/** Weft's channels, select, locks, timers, contexts and groups, built on the scheduler's public seam. */
module dev.weft.primitives {
    requires transitive dev.weft;
    requires org.slf4j;
    requires static org.jspecify;

    exports dev.weft.chan;
    exports dev.weft.scope;
    exports dev.weft.futex;
    exports dev.weft.net;
    exports dev.weft.sync;
}
