/** Weft's test kit: virtual time, and a search for the schedule that breaks a program. */
module dev.weft.test {
    requires transitive dev.weft;
    requires static org.jspecify;
    requires static org.junit.jupiter.api;
    requires java.instrument;
    requires java.management;
    requires org.slf4j;

    exports dev.weft.test;
    exports dev.weft.test.internal.agent to
            java.instrument;

    opens dev.weft.test to
            org.junit.platform.commons;
}
