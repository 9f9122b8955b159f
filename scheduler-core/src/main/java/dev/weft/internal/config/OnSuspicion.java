package dev.weft.internal.config;

/** What the watchdog does about a deadlock that it suspects and cannot prove. */
public enum OnSuspicion {
    LOG,
    FAIL,
    OFF
}
