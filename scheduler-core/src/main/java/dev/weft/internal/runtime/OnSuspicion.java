package dev.weft.internal.runtime;

/** What the watchdog does about a deadlock that it suspects and cannot prove. */
enum OnSuspicion {
    LOG,
    FAIL,
    OFF
}
