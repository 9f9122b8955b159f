package dev.weft.examples.chat;

import java.time.Duration;

/**
 * What keeps one client from harming the others.
 *
 * @param idle how long a client may take over its next line
 * @param lineBytes the longest line that it may send
 * @param pause the wait after each of its lines, so that a flood backs up in its own socket
 * @param backlog how many lines may wait for it before it is dropped as a slow reader
 * @param linger how long a leaving client gets to take its last lines
 */
record Limits(Duration idle, int lineBytes, Duration pause, int backlog, Duration linger) {
    static Limits withIdle(Duration idle) {
        return new Limits(idle, 1024, Duration.ofMillis(10), 4096, Duration.ofSeconds(1));
    }
}
