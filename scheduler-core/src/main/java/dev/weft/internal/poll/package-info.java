/**
 * Learns from the operating system which channels are ready. A run loop has a {@link dev.weft.internal.poll.Poller} of
 * its own, and all other waiters use the {@link dev.weft.internal.poll.SharedPoller}. It knows no task and no protocol.
 */
@NullMarked
package dev.weft.internal.poll;

import org.jspecify.annotations.NullMarked;
