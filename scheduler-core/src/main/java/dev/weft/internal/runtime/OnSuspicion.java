package dev.weft.internal.runtime;

import java.util.Locale;

/** What the watchdog does about a deadlock that it suspects and cannot prove. */
enum OnSuspicion {
    LOG,
    FAIL,
    OFF;

    private static final String PROPERTY = "weft.suspicion";

    /** Returns the builder's choice, or else the system property's. A wrong property is refused either way. */
    static OnSuspicion chosenBy(Settings settings) {
        String wanted = System.getProperty(PROPERTY, LOG.name());
        try {
            OnSuspicion ofJvm = valueOf(wanted.strip().toUpperCase(Locale.ROOT));
            return settings.failOnSuspicion ? FAIL : ofJvm;
        } catch (IllegalArgumentException _) {
            throw new IllegalArgumentException(
                    "Unknown value " + Text.quote(wanted) + " in -D" + PROPERTY + ". Use log, fail or off.");
        }
    }
}
